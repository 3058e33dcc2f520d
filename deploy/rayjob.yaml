# A search on KubeRay 1.6 or later. Set the image and the claim, then: kubectl apply -f rayjob.yaml
# Only the head mounts the volume: the workers get what they need through Ray.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: glyphnas-search
spec:
  entrypoint: >-
    glyphnas search /volume/data --out /volume/search --time 1h
    --address auto --device cuda --workers 16 --gpu-share 0.25 --autoscale
  backoffLimit: 2  # a new cluster resumes from the journal on the volume
  shutdownAfterJobFinishes: true
  rayClusterSpec:
    rayVersion: "2.61.0"
    enableInTreeAutoscaling: true
    authOptions:
      mode: token  # the operator makes a secret, and gives it to every pod
    headGroupSpec:
      rayStartParams:
        num-cpus: "0"  # its cores are the driver's
      template:
        spec:
          securityContext:
            fsGroup: 1000
          containers:
            - name: ray-head
              image: glyphnas:latest
              resources:
                limits: {cpu: "8", memory: 16Gi}
              volumeMounts:
                - {name: volume, mountPath: /volume}
          volumes:
            - name: volume
              persistentVolumeClaim:
                claimName: glyphnas
    workerGroupSpecs:
      - groupName: gpus
        replicas: 1
        minReplicas: 1
        maxReplicas: 4
        rayStartParams: {}
        template:
          spec:
            containers:
              - name: ray-worker
                image: glyphnas:latest
                resources:
                  limits: {cpu: "4", memory: 24Gi, nvidia.com/gpu: "1"}
