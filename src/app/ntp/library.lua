-- suricata.ntp
local _, tx = ...

function tx:version() return self:record().ntp.version end
function tx:mode() return self:record().ntp.mode end
function tx:stratum() return self:record().ntp.stratum end
function tx:reference_id() return self:buffer("ntp.reference_id") end
