"""Trains geoloupe's built-in detector and exports it as ONNX."""
