# Each recipe lists its changes to the defaults in recipe.py.
default:
  schedule: {optimizer: muon, rate: 0.008, backbone_rate: 0.002}

fast:
  backbone: {name: mobilenetv2_100.ra_in1k}
  word_height: 20
  width: 24

large:
  backbone: {name: convnext_tiny.in12k_ft_in1k, frozen: 0}
  width: 96
  word_height: 36
  crops: {width: 384, height: 256, around_word: 0.75, zoom: 1.6, stretch: 1.2, turn: 12, colour: 0.3}
  batch: 24
  schedule: {rate: 0.002, backbone_rate: 0.0002}

paper:
  backbone: {name: resnet50.a1_in1k, deepest: 32, frozen: 0}
  width: 256
  repeats: 7
  east: {score_loss: focal, box_loss: giou, decoder: lanms}
  crops: {width: 512, height: 512}
  batch: 16
  schedule: {rate: 0.001, backbone_rate: 0.001, weight_decay: 0, decay: exponential}
  steps: 100000
