#include "service/metrics_server.h"

#ifdef HAVE_METRICS
#include <civetweb.h>
#endif
#include <fmt/format.h>

#include <array>
#include <chrono>
#include <mutex>
#include <optional>
#include <utility>

#include "base/address.h"
#include "base/error.h"
#include "base/failure.h"
#include "base/text.h"
#include "service/metrics.h"

namespace hornbill {

#ifdef HAVE_METRICS
// CivetWeb is the server under prometheus-cpp's own Exposer, which can only ever answer 200.
class MetricsServer::Site {
public:
    Site(const std::string& address, std::function<StatsReport()> count,
         std::function<void()> prepare);

private:
    using Clock = std::chrono::steady_clock;
    struct Answer {
        int status;
        std::string body;
    };

    static Site& of(const mg_context* context) {
        return *static_cast<Site*>(mg_get_user_data(context));
    }
    int attend(mg_connection* connection) noexcept;
    Answer answer(std::string_view method, std::string_view path);

    std::function<StatsReport()> count_;
    std::function<void()> prepare_;
    std::once_flag has_complained_;
    std::string first_complaint_;

    std::timed_mutex mutex_;
    std::string metrics_;
    std::optional<Clock::time_point> counted_at_;

    std::unique_ptr<mg_context, decltype(&mg_stop)> server_{nullptr, mg_stop};
};

MetricsServer::Site::Site(const std::string& address, std::function<StatsReport()> count,
                          std::function<void()> prepare)
    : count_{std::move(count)}, prepare_{std::move(prepare)} {
    mg_callbacks callbacks{};
    callbacks.init_thread = [](const mg_context* context, int /*type*/) -> void* {
        of(context).prepare_();
        return nullptr;
    };
    // It takes every request, so the server's own ways with files and scripts never run.
    callbacks.begin_request = [](mg_connection* connection) {
        return of(mg_get_context(connection)).attend(connection);
    };
    callbacks.log_message = [](const mg_connection* connection, const char* text) {
        Site& site = of(mg_get_context(connection));
        std::call_once(site.has_complained_, [&] { site.first_complaint_ = text; });
        return 1;
    };
    // A connection holds a thread even while it is silent, so there are many, with little patience.
    std::array<const char*, 7> options{"listening_ports",    address.c_str(), "num_threads", "64",
                                       "request_timeout_ms", "1000",          nullptr};
    mg_init_library(0);
    server_.reset(mg_start(&callbacks, this, options.data()));
    if (!server_) throw Error{"metrics.listen: {}", first_complaint_};
}

int MetricsServer::Site::attend(mg_connection* connection) noexcept try {
    const mg_request_info& request = *mg_get_request_info(connection);
    const std::string_view method = request.request_method;
    const auto [status, body] =
        answer(method, request.local_uri != nullptr ? request.local_uri : "");
    mg_response_header_start(connection, status);
    mg_response_header_add(connection, "Content-Type", "text/plain; version=0.0.4", -1);
    mg_response_header_add(connection, "Content-Length", std::to_string(body.size()).c_str(), -1);
    if (status == 405) mg_response_header_add(connection, "Allow", "GET, HEAD", -1);
    mg_response_header_send(connection);
    if (method != "HEAD") mg_write(connection, body.data(), body.size());
    return status;
} catch (const std::exception& failure) {
    mg_send_http_error(connection, 500, "%s", reason_of(failure));
    return 500;
}

MetricsServer::Site::Answer MetricsServer::Site::answer(std::string_view method,
                                                        std::string_view path) {
    using namespace std::chrono_literals;
    if (path != "/metrics" && path != "/healthz") return {404, "try /metrics or /healthz\n"};
    if (method != "GET" && method != "HEAD") return {405, "only GET and HEAD are taken\n"};
    // Counting takes a turn of each worker, so one that is stuck keeps a request in here.
    const std::unique_lock lock{mutex_, 2s};
    if (!lock) return {503, "the workers do not answer\n"};
    if (!counted_at_ || Clock::now() >= *counted_at_ + 1s) {
        metrics_ = as_metrics(count_());
        counted_at_ = Clock::now();
    }
    return {200, path == "/metrics" ? metrics_ : "ok\n"};
}
#else
class MetricsServer::Site {
public:
    // Never called, since the setting is refused.
    explicit Site(const auto&... /*arguments*/) {}
};
#endif

MetricsServer::MetricsServer(const std::string& address, std::function<StatsReport()> count,
                             std::function<void()> prepare)
    : site_{std::make_unique<Site>(address, std::move(count), std::move(prepare))} {}

MetricsServer::~MetricsServer() = default;

std::string read_listening_address(const Setting& setting) {
#ifndef HAVE_METRICS
    setting.refuse("this build has no metrics; build it with prometheus-cpp");
#endif
    const std::string text = setting.text();
    const std::size_t colon = text.rfind(':');
    std::string_view host = colon == std::string::npos ? "localhost" : first(text, colon);
    if (host == "localhost") host = "127.0.0.1";
    const auto address = parse_address(host);
    const auto port = parse_integer<std::uint16_t>(after(text, colon + 1));
    // CivetWeb, as Debian builds it, has no IPv6.
    if (!address || address->version != 4 || port.value_or(0) == 0)
        setting.refuse("expected a port on loopback, or an IPv4 address and one, as 0.0.0.0:9917");
    return fmt::format("{}:{}", host, *port);
}

}  // namespace hornbill
