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
PRINTED_CHARACTERS = 2_000
