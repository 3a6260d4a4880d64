// -spirv -T ps_6_0 -Werror=conversion: the name of a group makes errors of all its warnings.
// error: loses its fraction [-Werror,-Wliteral-conversion]
float main() : SV_Target { int whole = 2.5; return whole; }
