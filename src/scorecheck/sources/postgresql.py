"""PostgreSQL's types in the form that its users see, and not as they travel."""

from typing import Any

import pyarrow as pa


def with_plain_types(query: str, schema: Any) -> str:
    """The query, with the server converting each column that the driver would leave raw."""
    forms = [_form(field) for field in schema]
    if not any(forms):
        return query
    # By position, since a query may give a name twice.
    numbered = [f"c{position}" for position in range(len(forms))]
    columns = (
        '{} AS "{}"'.format((form or "{}").format(column), name.replace('"', '""'))
        for form, column, name in zip(forms, numbered, schema.names, strict=True)
    )
    return f"SELECT {', '.join(columns)} FROM (\n{query}\n) AS result ({', '.join(numbered)})"


def _form(field: Any) -> str | None:
    name = field.metadata[b"POSTGRESQL:type"].decode()
    if name in _FORMS:
        return _FORMS[name]
    is_list = pa.types.is_list(field.type)
    kind = field.type.value_type if is_list else field.type
    kind = getattr(kind, "storage_type", kind)
    is_raw = pa.types.is_binary(kind) or pa.types.is_fixed_size_binary(kind)
    if is_raw or pa.types.is_struct(kind):
        return "{}::text[]" if is_list else "nullif(concat({}), '')"  # as psql prints it
    return None


_FORMS = {
    # The driver gives the smallest coins, of which only the server knows how many make one.
    "money": "trim_scale({}::numeric)",
    "_money": "{}::numeric[]::text[]",
    # These travel as text, in which 0.50 would be another code than 0.5.
    "numeric": "trim_scale({})",
    "_numeric": "{}::text[]",
    "oid": "{}::bigint",
    "bytea": None,
}
