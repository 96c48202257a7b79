#include "app/modbus/protocol.h"

#include "app/common/plain_recorder.h"
#include "app/modbus/eve.h"
#include "app/modbus/exchange.h"
#include "app/modbus/keyword.h"
#include "app/modbus/parser.h"

namespace hornbill::modbus {
namespace {

constexpr auto keywords = std::to_array<TransactionKeyword>({
    {"modbus", "A request's unit, function or access: `access write holding, address 5, value >9`",
     in_request(0), compile_keyword},
});

}  // namespace

constinit const Protocol protocol{
    .name = "modbus",
    .enabled_by_default = false,
    .over_tcp = true,
    .ports = "502",
    .recognise = recognise,
    .stages = {request_stages, response_stages},
    .events = event_names,
    .keywords = keywords,
    .limits = limit_rows,
    .settings = setting_rows,
    .configure = configure,
    .make_recorder = make_plain_recorder<describe, RecordSource::client>,
    .make_describer = make_plain_describer<describe>,
};

}  // namespace hornbill::modbus
