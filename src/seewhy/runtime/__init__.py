"""Runs neural networks: OpenVINO on the CPU, torch on a GPU."""
