title: NEAST against its rivals
models:
  NEAST: {paper: 0.87}
  NEAST with NAS-FPN: {arch: nas-fpn}
  EAST: {model: east, paper: 0.78}
  R-YOLO: {model: r-yolo, paper: 0.823}
claims:
  - [NEAST, NEAST with NAS-FPN]
  - [NEAST, EAST]
  - [NEAST, R-YOLO]
