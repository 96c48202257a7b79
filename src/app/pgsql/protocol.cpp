#include "app/pgsql/protocol.h"

#include "app/common/fields.h"
#include "app/common/secrets.h"
#include "app/pgsql/eve.h"
#include "app/pgsql/exchange.h"
#include "app/pgsql/parser.h"

namespace hornbill::pgsql {
namespace {

constexpr auto buffers = std::to_array<StickyBuffer>({
    {"pgsql.query", "The text of a simple query", in_request(message_complete),
     read_field<&Exchange::query>},
});

}  // namespace

constinit const Protocol protocol{
    .name = "pgsql",
    .enabled_by_default = false,
    .over_tcp = true,
    .ports = "5432",
    .recognise = recognise,
    .stages = {request_stages, response_stages},
    .events = event_names,
    .buffers = buffers,
    .limits = limit_rows,
    .settings = setting_rows,
    .record_settings = password_rows,
    .configure = configure,
    .make_recorder = make_recorder,
    .make_describer = make_describer,
};

}  // namespace hornbill::pgsql
