# @package _global_
# With this plugin installed, EDGAR is the default generator.
defaults:
  - override /generator: edgar
