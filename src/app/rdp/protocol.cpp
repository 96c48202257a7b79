#include "app/rdp/protocol.h"

#include "app/common/message.h"
#include "app/common/plain_recorder.h"
#include "app/rdp/eve.h"
#include "app/rdp/parser.h"

namespace hornbill::rdp {

constinit const Protocol protocol{
    .name = "rdp",
    .over_tcp = true,
    .ports = "3389",
    .recognise = recognise,
    .stages = {request_stages, response_stages},
    .configure = configure,
    .make_recorder = make_plain_recorder<describe>,
    .make_describer = make_plain_describer<describe>,
};

}  // namespace hornbill::rdp
