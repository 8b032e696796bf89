"""Table entries for the domains other than the default one."""

from . import (  # noqa: F401 - they fill the table
    flex_attention,
    traditional_ml,
    training,
    vendor_attention,
    vendor_experts,
    vendor_fusions,
    vendor_quantization,
    vendor_recurrence,
    vendor_utilities,
)
