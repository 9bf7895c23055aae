"""Wiring kload into hosts: init, install, sync, uninstall and doctor."""
