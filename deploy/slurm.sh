#!/usr/bin/env bash
# Starts Ray on the job's nodes, and runs a command on it:
#   sbatch deploy/slurm.sh search DATA --out DIR --time 1h
# glyphnas must be on the PATH of every node. If the job is requeued, the command resumes.
#SBATCH --job-name=glyphnas
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=8
#SBATCH --gpus-per-node=1
#SBATCH --time=01:15:00
set -euo pipefail

RAY_AUTH_TOKEN=$(python -c "import secrets; print(secrets.token_hex(32))")
export RAY_AUTH_TOKEN RAY_AUTH_MODE=token
export RAY_USAGE_STATS_ENABLED=0 RAY_USAGE_STATS_REPORT_URL=http://127.0.0.1:9/

head=$(hostname --ip-address | cut -d' ' -f1)
port=$((20000 + SLURM_JOB_ID % 10000))
node=(ray start --block --num-cpus "$SLURM_CPUS_PER_TASK")

# This file in its home keeps the head from asking cloud metadata addresses where it runs.
quiet_home=$(mktemp -d)
echo "provider: {type: local}" >"$quiet_home/ray_bootstrap_config.yaml"
trap 'jobs -p | xargs -r kill; rm -rf "$quiet_home"' EXIT

HOME=$quiet_home "${node[@]}" --head --node-ip-address "$head" --port "$port" \
  --include-dashboard=false &
for _ in $(seq 60); do
  if ray status --address "$head:$port" >/dev/null 2>&1; then break; fi
  sleep 2
done
if ((SLURM_JOB_NUM_NODES > 1)); then
  others=$((SLURM_JOB_NUM_NODES - 1))
  srun --nodes "$others" --ntasks "$others" --exclude "$SLURMD_NODENAME" \
    "${node[@]}" --address "$head:$port" &
fi

# Nodes that join late get work, but `train --workers` needs them all from the start.
python - "$head:$port" "$SLURM_JOB_NUM_NODES" <<'PYTHON'
import sys, time, ray
ray.init(sys.argv[1])
deadline = time.monotonic() + 300
while len(ray.nodes()) < int(sys.argv[2]) and time.monotonic() < deadline:
    time.sleep(1)
PYTHON

glyphnas "$@" --address "$head:$port"
