// The real gateway takes long to start, so these share one: our plugin, Telegram's plugin and Claude Code.
import './telegram/jobs.ts';
import './telegram/host-gate.ts';
import './telegram/crash.ts';
