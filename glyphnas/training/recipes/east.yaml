default:
  east: {neck: u-merge}

fast:
  backbone: {name: mobilenetv3_large_100.ra_in1k}
  east: {neck: u-merge}

# No pretrained PVANet is on the hub; --backbone-weights takes a file.
paper:
  backbone: {name: pvanet, deepest: 32, frozen: 0, weights: none}
  east: {neck: u-merge, score_loss: balanced, box_loss: iou, decoder: lanms}
  crops: {width: 512, height: 512}
  batch: 16
  schedule: {rate: 0.001, backbone_rate: 0.001, weight_decay: 0, decay: exponential}
  steps: 100000
