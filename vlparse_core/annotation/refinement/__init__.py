"""People correct joint structures, and their answers merge into gold (Lou et al., 2022, section 3.3)."""
