-- suricata.http
local library, tx = ...

library.keep("http.request_body")
library.keep("http.response_body")

local function unless_empty(value, reason)
    if value == nil or value == "" then return nil, reason end
    return value
end

function tx:request_line() return self:buffer("http.request_line") end
function tx:request_host() return self:buffer("http.host") end
function tx:request_uri_raw() return self:buffer("http.uri.raw") end
function tx:request_uri_normalized()
    return unless_empty(self:buffer("http.uri"), "no normalized uri")
end

-- Suricata's has its line end.
function tx:response_line()
    local line = self:buffer("http.response_line")
    return line and line .. "\r\n"
end

for side, direction in pairs({request = "to_server", response = "to_client"}) do
    local fields, body = "http." .. side .. "_header", "http." .. side .. "_body"

    tx[side .. "_headers"] = function(self)
        local values = {}
        for _, field in ipairs(self:buffers(fields)) do
            local name, value = field:match("^(.-): (.*)$")
            values[name] = value
        end
        return values
    end

    tx[side .. "_header"] = function(self, name)
        if type(name) ~= "string" or name == "" then
            return nil, "argument missing, empty or wrong type"
        end
        local start = name:lower() .. ": "
        for _, field in ipairs(self:buffers(fields)) do
            if field:sub(1, #start):lower() == start then
                return unless_empty(field:sub(#start + 1), "header not found")
            end
        end
        return nil, "header not found"
    end

    tx[side .. "_headers_raw"] = function(self)
        return unless_empty(self:buffer("http.header.raw", direction), "no raw headers")
    end

    -- A list of pieces, and where in the body they start and end.
    tx[side .. "_body"] = function(self)
        local bytes, start = self:buffer(body), self:offset(body)
        if bytes == nil then return nil, "no body found" end
        return {bytes}, start, start + #bytes
    end
end
