-- suricata.tls
local _, tx = ...

local function or_missing(value, what)
    if value == nil then return nil, "error: no " .. what end
    return value
end

function tx:get_client_sni() return or_missing(self:buffer("tls.sni"), "server name indication") end

for side, direction in pairs({client = "to_server", server = "to_client"}) do
    local get = "get_" .. side

    tx[get .. "_version"] = function(self) return self:details()[side].version end

    tx[get .. "_serial"] = function(self)
        return or_missing(self:buffer("tls.cert_serial", direction), "certificate serial")
    end

    tx[get .. "_cert_not_before"] = function(self)
        return or_missing(self:details()[side].not_before, "certificate NotBefore")
    end

    tx[get .. "_cert_not_after"] = function(self)
        return or_missing(self:details()[side].not_after, "certificate NotAfter")
    end

    tx[get .. "_cert_info"] = function(self)
        local subject = self:buffer("tls.cert_subject", direction)
        if subject == nil then return nil, "error: no cert" end
        return self:details()[side].version, subject, self:buffer("tls.cert_issuer", direction),
            self:buffer("tls.cert_fingerprint", direction)
    end

    -- As in Suricata, it counts from 0.
    tx[get .. "_cert_chain"] = function(self)
        local chain = {}
        for place, der in ipairs(self:buffers("tls.certs", direction)) do
            chain[place - 1] = {length = #der, data = der}
        end
        return chain
    end
end
