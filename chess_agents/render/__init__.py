"""Boards, chats and tables, as text and pictures."""
