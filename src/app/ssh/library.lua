-- suricata.ssh
local library, tx = ...

function library.enable_hassh() library.keep("ssh.hassh") end

function tx:client_proto() return self:buffer("ssh.proto", "to_server") end
function tx:server_proto() return self:buffer("ssh.proto", "to_client") end
function tx:client_software() return self:buffer("ssh.software", "to_server") end
function tx:server_software() return self:buffer("ssh.software", "to_client") end
function tx:client_hassh() return self:buffer("ssh.hassh") end
function tx:client_hassh_string() return self:buffer("ssh.hassh.string") end
function tx:server_hassh() return self:buffer("ssh.hassh.server") end
function tx:server_hassh_string() return self:buffer("ssh.hassh.server.string") end
