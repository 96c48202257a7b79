-- suricata.dns
local _, tx = ...

local function response(self)
    local message = self:record().dns
    return message.type == "response" and message or nil
end

-- Suricata's lists of records count from 0.
local function from_zero(records, convert)
    local list = {}
    for place, record in ipairs(records or {}) do list[place - 1] = convert(record) end
    return list
end

local function plain(record)
    return {type = record.rrtype, ttl = record.ttl, rrname = record.rrname}
end

local function byte_of(digits) return string.char(tonumber(digits, 16)) end

local function answer(record)
    local entry, data = plain(record), record.data
    if record.rrtype == "TXT" then
        data = table.concat(data, " ")
    elseif record.rrtype == "SSHFP" then
        data = data.fingerprint:gsub("(%x%x):?", byte_of)
    elseif type(data) == "table" then
        data = data.mname or data.name
    end
    if data ~= "" then entry.addr = data end
    return entry
end

function tx:queries() return from_zero(self:record().dns.queries, plain) end
function tx:answers() return from_zero(self:details().answers, answer) end
function tx:authorities() return from_zero(self:details().authorities, plain) end
function tx:txid() return self:record().dns.id end

-- The buffer is much quicker than the record, but lacks the root, and escapes no bytes.
function tx:rrname()
    local name = self:buffer("dns.queries.rrname")
    if name and not name:find("[\128-\255]") then return name end
    local queries = self:record().dns.queries
    return queries and queries[1] and queries[1].rrname
end

function tx:rcode()
    local message = response(self)
    return message and tonumber(message.flags, 16) & 0xf or 0
end

function tx:rcode_string()
    local message = response(self)
    return message and message.rcode or "NOERROR"
end

-- As in Suricata, only a request desires anything.
function tx:recursion_desired()
    local message = self:record().dns
    return message.type == "request" and message.rd == true
end
