// The real gateway takes long to start, so these share one: the packed tarball, Telegram's plugin and Claude Code.
import './telegram/jobs.ts';
import './telegram/host-gate.ts';
import './telegram/crash.ts';
