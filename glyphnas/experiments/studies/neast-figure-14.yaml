title: "NEAST's figure 14: repeats, FPN against NAS-FPN, and backbones"
models:
  1 repeat: {recipe: {repeats: 1}}
  3 repeats: {recipe: {repeats: 3}}
  7 repeats: {recipe: {repeats: 7}}
  FPN, 1 repeat: {recipe: {repeats: 1, east: {neck: fpn}}}
  FPN, 3 repeats: {recipe: {repeats: 3, east: {neck: fpn}}}
  MobileNetV2: {recipe: {backbone: {name: mobilenetv2_100.ra_in1k}}}
  ResNet-50: {recipe: {backbone: {name: resnet50.a1_in1k}}}
  ResNet-101: {recipe: {backbone: {name: resnet101.a1_in1k}}}
claims:
  - [3 repeats, 1 repeat]
  - [7 repeats, 3 repeats]
  - ["1 repeat", "FPN, 1 repeat"]
  - ["3 repeats", "FPN, 3 repeats"]
  - [ResNet-50, MobileNetV2]
  - [ResNet-101, ResNet-50]
