"""Table entries for the domains other than the default one."""

from . import (  # noqa: F401 - they fill the table
    flex_attention,
    traditional_ml,
    training,
    vendor_attention,
    vendor_fusions,
    vendor_quantization,
    vendor_utilities,
)
