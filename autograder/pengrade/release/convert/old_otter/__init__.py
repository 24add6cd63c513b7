"""Otter's format before version 4, where a fence in a Markdown cell opens each question."""
