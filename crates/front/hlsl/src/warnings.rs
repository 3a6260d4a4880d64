//! The warnings that flags and pragmas can name, with DXC's names and groups.

abreast_source::warnings! {
    COMMA_IN_INITIALIZER = on("comma-in-init", "");
    CONVERSION = on("conversion", "");
    DIVISION_BY_ZERO = on("division-by-zero", "div-by-zero");
    EFFECTS_SYNTAX = on("effects-syntax", "");
    EXTENSION = on("c++11-extensions", "c++0x-extensions");
    IGNORED_ATTRIBUTE = on("ignored-attributes", "attributes");
    IGNORED_SUBOBJECT = on("ignored-subobjects", "");
    LITERAL_CONVERSION = on("literal-conversion", "conversion");
    PARENTHESES = on("parentheses", "all");
    RETURN_TYPE = error("return-type", "most all");
    UNKNOWN_ATTRIBUTE = on("unknown-attributes", "attributes");
    UNUSED_COMPARISON = on("unused-comparison", "unused-value unused most all");
}
