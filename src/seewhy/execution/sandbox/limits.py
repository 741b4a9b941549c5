"""What one program may use."""

PROGRAM_CHARACTERS = 20_000
SECONDS = 3.0
"""Of the program's own running; waiting for a model is not counted."""
PROCESS_SECONDS = 20
"""Of processor time over all of a process's runs. It ends a program whose parent has died."""
MEMORY_BYTES = 512 << 20
MESSAGE_BYTES = 256 << 10
ANSWER_CHARACTERS = 10_000
PERCEPTION_CALLS = 500
CALLS_A_FRAME, SECONDS_A_FRAME = 100, 0.02
"""What is added to those two limits for each of a video's `num_frames`."""
PRINTED_CHARACTERS = 2_000
