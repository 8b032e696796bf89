"""Table entries for the domains other than the default one."""
