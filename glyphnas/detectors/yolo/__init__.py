"""R-YOLO: YOLOv4 with rotated anchors."""
