"""Backbones, necks and heads as torch modules, with their targets and losses."""
