-- suricata.ja3, for TLS and QUIC
local library, tx = ...

function library.enable_ja3() library.keep("ja3.hash") end

function tx:ja3_get_hash() return self:buffer("ja3.hash") end
function tx:ja3_get_string() return self:buffer("ja3.string") end
function tx:ja3s_get_hash() return self:buffer("ja3s.hash") end
function tx:ja3s_get_string() return self:buffer("ja3s.string") end
