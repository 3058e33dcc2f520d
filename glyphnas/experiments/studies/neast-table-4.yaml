title: "NEAST's table 4: the pyramid, focal loss and GIoU"
models:
  EAST: {model: east, recipe: {east: {score_loss: balanced, box_loss: iou}}, paper: 0.78}
  focal + GIoU: {model: east, recipe: {east: {score_loss: focal, box_loss: giou}}, paper: 0.82}
  NAS + GIoU: {recipe: {east: {score_loss: balanced, box_loss: giou}}, paper: 0.81}
  NAS + focal: {recipe: {east: {score_loss: focal, box_loss: iou}}, paper: 0.83}
  NEAST: {recipe: {east: {score_loss: focal, box_loss: giou}}, paper: 0.87}
claims:
  - [NEAST, EAST]
  - [NEAST, focal + GIoU]
  - [NEAST, NAS + GIoU]
  - [NEAST, NAS + focal]
