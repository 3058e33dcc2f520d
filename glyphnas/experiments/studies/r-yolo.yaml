title: R-YOLO's ablations
models:
  R-YOLO: {model: r-yolo, paper: 0.823}
  three heads: {model: r-yolo, recipe: {yolo: {heads: 3}}}
  plain rotated NMS: {model: r-yolo, recipe: {yolo: {nms: rotated}}}
  upright YOLOv4: {model: r-yolo, recipe: {yolo: {upright: true, heads: 3}}}
  half the input size: {model: r-yolo, recipe: {word_height: 12}}
claims:
  - [R-YOLO, three heads]
  - [R-YOLO, plain rotated NMS]
  - [R-YOLO, upright YOLOv4]
  - [R-YOLO, half the input size]
