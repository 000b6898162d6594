# Hints to an optimizer, which change nothing here.

[Deprecated("use the [Likely] attribute")]
export likely(condition: bool): bool { return condition; }

[Deprecated("use the [Unlikely] attribute")]
export unlikely(condition: bool): bool { return condition; }
