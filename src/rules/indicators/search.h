// The last step of a built-in rule: looking up what the traffic shows.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "rules/buffer.h"
#include "rules/indicators/watchlist.h"

namespace hornbill::ioc {

// Gathers the indicators in one packet or transaction. A worker has one, and uses it again.
class Search {
public:
    void begin(const Watchlist& watchlist, const PacketContext& context);
    // Each once, in the order of their lines.
    const Sightings& finish();

    void in_endpoints();
    // Also in one whose end is in doubt, since a listed digest settles that.
    void in_file(const File& file);

    // Each of these reads one form of buffer.
    using Reading = void (Search::*)(Bytes);
    void in_address(Bytes wire);
    void in_name(Bytes name);
    // A name or an address that a client asks for.
    void in_host(Bytes host);
    // Takes back what the query has alerted on already.
    void except_in_question(Bytes name);
    // These two make a URL.
    void note_host(Bytes host);
    void in_target(Bytes target);
    void in_link(Bytes link);
    void in_mailboxes(Bytes field);
    void in_subject(Bytes subject);
    void in_certificate_digest(Bytes digest);
    void in_ja3(Bytes digest);
    void in_ja4(Bytes fingerprint);

private:
    void in_name_or_address(Bytes host);
    Bytes normal_host(Bytes host);

    const Watchlist* watchlist_ = nullptr;
    const PacketContext* context_ = nullptr;
    Sightings found_, asked_;
    std::string key_;
    Bytes host_;
    ByteBuffer digits_;
};

// What makes a rule one on indicators. It alerts once for each that it finds.
struct Lookout {
    enum class Subject : std::uint8_t {
        flow,         // its two ends
        lone_packet,  // the same, where there is no flow
        buffers,
        whole_lists,  // buffers that grow until their message ends
        files,
    };
    struct Source {
        const View* view;
        Search::Reading read;
    };

    // The alert's signature, and the members of its `context`.
    void describe(const Sighting& sighting, std::string_view rule_message, ByteBuffer& message,
                  ByteBuffer& context) const;

    std::shared_ptr<const Watchlist> watchlist;
    Subject subject;
    std::vector<Source> sources{};
};

}  // namespace hornbill::ioc
