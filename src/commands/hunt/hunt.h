// A hunt gives the records of one run over an archive, from many tasks. See "Hunting" in
// doc/architecture.md for how the steps fit together.
#pragma once

#include <memory>

#include "commands/command.h"
#include "commands/hunt/folder.h"
#include "commands/hunt/manifest.h"
#include "commands/hunt/records.h"
#include "detect/ruleset.h"
#include "protocol/key_store.h"
#include "threads/machine.h"
#include "worker/recogniser.h"
#include "worker/settings.h"

namespace hornbill::hunt {

// What every step has to hand.
struct Hunt {
    // Touches no file of the hunt's. Throws an Error for a faulty option or setting.
    explicit Hunt(const Invocation& call);

    // Loads what steps share: without rules and key logs, that is enough to survey and plan.
    void prepare(bool with_rules);
    // Settles the manifest of a new hunt, or holds the command to that of an earlier one.
    void begin_or_resume();
    // For a step that runs as a command of its own.
    void join();

    // How many steps run at once on this machine.
    std::size_t processes() const;
    // Slices, and then seams.
    std::vector<Step> tasks() const;
    std::size_t seams() const { return manifest.tasks > 1 ? manifest.tasks : 0; }
    // To the archives, the cache and the folder, before any packet is read.
    void confine() const;

    const Options& options;
    Messages& messages;
    const Config tree;
    const Setting config;
    const Folder folder;
    const Settings settings;
    const std::string filter;
    const Time from, to;
    const bool is_each;
    const Machine machine;

    bool has_rules = false;  // they have been loaded, though detection may be off
    std::shared_ptr<const Ruleset> rules;
    // Of the key logs. A step adds those of the captures.
    const std::unique_ptr<KeyStore> keys = std::make_unique<KeyStore>();
    std::unique_ptr<const Recogniser> recogniser;
    Manifest manifest;
    int leader = 0;  // the process that the steps of a local pool must not outlive
};

// A step may run anywhere, so it saves them for the user. The lines must outlast the messages.
void collect_warnings(Messages& messages, std::vector<std::string>& lines);

// The logs, the folders of stored files, and the files of `pcap-log` that are there.
std::vector<std::string> products_of(const OutputSettings& outputs);

}  // namespace hornbill::hunt
