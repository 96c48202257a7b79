// `tls-store`: the certificates that rules ask for.
#include <fmt/format.h>

#include "output/output.h"
#include "output/output_types.h"

namespace hornbill {
namespace {

struct TlsStoreOptions {
    std::string directory;
};

constexpr auto tls_store_rows = table_of<TlsStoreOptions>({
    {"certs-log-dir", as::text<&TlsStoreOptions::directory>, "",
     "Where, if not in the log directory"},
});

class TlsStore final : public Output {
public:
    explicit TlsStore(OutputContext& common) : Output{common, {Topic::certificates}} {}

    bool on_certificates(const PacketContext& context, const Transaction& transaction,
                         Direction direction) override {
        const Packet& packet = context.packet;
        content_.clear();
        summary_.clear();
        if (!protocol_of(context).export_certificates(transaction, direction, content_, summary_))
            return false;
        const std::string path = fmt::format(
            "{}/{}{}.{}-{}", *common_.settings.certificate_store,
            direction == Direction::to_server ? "client-" : "", epoch_seconds(packet.time()),
            (packet.time() - std::chrono::floor<Seconds>(packet.time())).count(),
            common_.store_numbers.next_certificate());
        order({Artefact::Order::replace, path + ".pem", content_.view()});

        const Endpoints& ends = context.flow->ends;
        content_.assign("TIME:              ");
        common_.times.append_month_first(content_, packet.time());
        if (!packet.is_pseudo() && !common_.is_live)
            content_.append(fmt::format("\nPCAP PKT NUM:      {}", packet.layer->number));
        content_.append("\nSRC IP:            ");
        append_address(content_, ends.source);
        content_.append("\nDST IP:            ");
        append_address(content_, ends.destination);
        content_.append(
            fmt::format("\nPROTO:             {}\nSRC PORT:          {}\nDST PORT:          {}\n{}",
                        ends.protocol, ends.source_port, ends.destination_port, summary_.view()));
        order({Artefact::Order::replace, path + ".meta", content_.view()});
        return true;
    }

private:
    ByteBuffer content_, summary_;
};

void add_tls_store(const Setting& entry, OutputSettings& all) {
    all.certificate_store = all.add_directory(tls_store_rows.read(entry).directory);
    all.add<TlsStore>();
}

}  // namespace

constinit const OutputType tls_store{.settings = tls_store_rows, .configure = add_tls_store};

}  // namespace hornbill
