"""Writes a net as ONNX opset 17, in the form that the app runs fastest."""
