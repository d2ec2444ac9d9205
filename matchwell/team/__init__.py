"""What a team needs: accounts, members, activity, backups and health."""
