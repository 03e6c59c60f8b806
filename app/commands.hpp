// The commands, each defined in the file of its name.
#pragma once

#include <array>

#include "qapx/app/command.hpp"

namespace qapx::app {

extern const Command kSolve;
extern const Command kBound;
extern const Command kMatch;
extern const Command kEval;
extern const Command kGenerate;
extern const Command kStats;
extern const Command kReport;
extern const Command kGraph;
extern const Command kTune;
extern const Command kMap;
extern const Command kTraffic;
extern const Command kSst;
extern const Command kInfo;

/// The first is the default.
inline constexpr std::array kCommands{
    &kSolve, &kBound, &kMatch, &kEval,    &kGenerate, &kStats, &kReport,
    &kGraph, &kTune,  &kMap,   &kTraffic, &kSst,      &kInfo,
};

}  // namespace qapx::app
