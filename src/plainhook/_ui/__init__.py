"""What plugins add for the user: agents, skills, commands, terminal views and doctor findings."""
