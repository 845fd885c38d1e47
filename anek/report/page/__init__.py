"""What report.html and the UI share. Their scripts and styles are in report/web/."""
