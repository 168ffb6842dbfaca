"""The tour: one story on the demo, told to a room."""
