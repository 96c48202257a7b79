-- suricata.smtp
local _, tx = ...

function tx:get_mail_from() return self:buffer("smtp.mail_from") end
function tx:get_rcpt_list() return self:buffers("smtp.rcpt_to") end

-- Of the part that is being read, or else of the mail.
function tx:get_mime_field(name)
    local mail = self:details().mail
    if mail == nil then return nil, "no mime state" end
    for _, fields in ipairs({mail.part_fields, mail.fields}) do
        for _, field in ipairs(fields) do
            if field.name:lower() == name:lower() then return field.value end
        end
    end
    return nil, "request mime field not found"
end

-- As in Suricata, only those of the part that is being read.
function tx:get_mime_list()
    local mail = self:details().mail
    if mail == nil then return nil, "no mime state" end
    local names = {}
    for place, field in ipairs(mail.part_fields) do names[place] = field.name end
    return names
end
