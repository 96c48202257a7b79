-- suricata.dnp3, whose transaction is a plain table
local library = ...

local get_object = library.get_tx

function library.get_tx()
    local object, reason = get_object()
    if object == nil then return nil, reason end
    local tx = object:details()
    local message = tx.request or tx.response
    message.objects = message.objects or {}
    for _, each in ipairs(message.objects) do each.points = each.points or {} end
    return tx
end
