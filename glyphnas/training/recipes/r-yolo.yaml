default:
  yolo: {nms_overlap: 0.15}
  schedule: {optimizer: muon, rate: 0.008, backbone_rate: 0.002}

fast:
  backbone: {name: mobilenetv2_100.ra_in1k}
  yolo: {nms_overlap: 0.15}
  word_height: 20

large:
  backbone: {name: convnext_tiny.in12k_ft_in1k, frozen: 0}
  yolo: {widths: [64, 96, 128, 192], nms_overlap: 0.15}
  word_height: 36
  crops: {width: 384, height: 256, around_word: 0.75, zoom: 1.6, stretch: 1.2, turn: 12, colour: 0.3}
  batch: 24
  schedule: {rate: 0.002, backbone_rate: 0.0002}

paper:
  backbone: {name: cspdarknet53.ra_in1k, deepest: 32, frozen: 0, activation: mish}
  yolo: {widths: [64, 128, 256, 512], depth: 2, anchors: paper, dense: false, box_weight: 1}
  word_height: 13  # about 512² for a picture of ICDAR 2015
  crops: {width: 512, height: 512, quarter_turns: 0.5, flips: 0.5, noise: 8, mosaic: 0.5}
  batch: 4
  schedule: {optimizer: sgd, rate: 0.001, backbone_rate: 0.001, weight_decay: 0.0005, decay: steps}
  steps: 50000
