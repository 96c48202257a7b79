#pragma once

#include <optional>

#include "output/artefacts.h"
#include "output/settings.h"
#include "output/sinks/pcap_ring.h"

namespace hornbill {

// Carries out the workers' orders for stored files, certificates, streams and packets. Every method
// throws an Error that names a file which cannot be written.
class ArtefactWriter {
public:
    // Makes the directories.
    explicit ArtefactWriter(const OutputSettings& settings);

    // An order that fails does not keep the others from being carried out.
    void write(Bytes orders);
    void close();

private:
    void carry_out(const Artefact& artefact);

    std::optional<PcapRing> packets_;
    // Files that lack a part, and must not be given the name of the whole.
    std::set<std::string> spoilt_;
};

}  // namespace hornbill
