"""One preview or update: findings, then waivers, then violations."""
