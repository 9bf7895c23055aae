.agents/skills/deploy: {link: ../../.claude/skills/./deploy}
.claude/settings.json: &id002
  text: |-
    {
     "model": "mine",
     "hooks": {
      "Stop": [
       {
        "hooks": [
         {
          "type": "command",
          "command": "true"
         }
        ]
       },
       {
        "hooks": [
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --chores 2>/dev/null || true",
          "timeout": 60
         }
        ]
       }
      ],
      "SessionStart": [
       {
        "hooks": [
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; PATH=\"$HOME/.local/share/kload/bin:$PATH\"; if command -v kload-hook >/dev/null; then kload-hook claude --slot 0 2>/dev/null; else echo '{\"systemMessage\": \"This project loads its rules with kload, which is not installed: run pipx install . in a clone of kload, then kload install.\"}'; fi; exit 0",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 1 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 2 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 3 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 4 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 5 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 6 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 7 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 8 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 9 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 10 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 11 2>/dev/null || true",
          "timeout": 20
         }
        ]
       },
       {
        "hooks": [
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --chores 2>/dev/null || true",
          "timeout": 60
         }
        ]
       }
      ],
      "UserPromptSubmit": [
       {
        "hooks": [
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 0 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; [ -e \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/claude\"/\"${CLAUDE_CODE_SESSION_ID:-}\"/prompt.calm ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 1 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; [ -e \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/claude\"/\"${CLAUDE_CODE_SESSION_ID:-}\"/prompt.calm ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 2 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; [ -e \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/claude\"/\"${CLAUDE_CODE_SESSION_ID:-}\"/prompt.calm ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 3 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; [ -e \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/claude\"/\"${CLAUDE_CODE_SESSION_ID:-}\"/prompt.calm ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 4 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; [ -e \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/claude\"/\"${CLAUDE_CODE_SESSION_ID:-}\"/prompt.calm ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 5 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; [ -e \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/claude\"/\"${CLAUDE_CODE_SESSION_ID:-}\"/prompt.calm ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 6 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; [ -e \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/claude\"/\"${CLAUDE_CODE_SESSION_ID:-}\"/prompt.calm ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 7 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; [ -e \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/claude\"/\"${CLAUDE_CODE_SESSION_ID:-}\"/prompt.calm ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 8 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; [ -e \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/claude\"/\"${CLAUDE_CODE_SESSION_ID:-}\"/prompt.calm ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 9 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; [ -e \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/claude\"/\"${CLAUDE_CODE_SESSION_ID:-}\"/prompt.calm ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 10 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; [ -e \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/claude\"/\"${CLAUDE_CODE_SESSION_ID:-}\"/prompt.calm ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 11 2>/dev/null || true",
          "timeout": 20
         }
        ]
       }
      ],
      "UserPromptExpansion": [
       {
        "hooks": [
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 0 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 1 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 2 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 3 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 4 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 5 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 6 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 7 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 8 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 9 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 10 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 11 2>/dev/null || true",
          "timeout": 20
         }
        ]
       }
      ],
      "SubagentStart": [
       {
        "hooks": [
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; rm \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/claude\"/\"${CLAUDE_CODE_SESSION_ID:-}\"/spawn.silent 2>/dev/null || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 0 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; [ -e \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/claude\"/\"${CLAUDE_CODE_SESSION_ID:-}\"/spawn.calm ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 1 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; [ -e \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/claude\"/\"${CLAUDE_CODE_SESSION_ID:-}\"/spawn.calm ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 2 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; [ -e \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/claude\"/\"${CLAUDE_CODE_SESSION_ID:-}\"/spawn.calm ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 3 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; [ -e \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/claude\"/\"${CLAUDE_CODE_SESSION_ID:-}\"/spawn.calm ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 4 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; [ -e \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/claude\"/\"${CLAUDE_CODE_SESSION_ID:-}\"/spawn.calm ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 5 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; [ -e \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/claude\"/\"${CLAUDE_CODE_SESSION_ID:-}\"/spawn.calm ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 6 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; [ -e \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/claude\"/\"${CLAUDE_CODE_SESSION_ID:-}\"/spawn.calm ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 7 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; [ -e \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/claude\"/\"${CLAUDE_CODE_SESSION_ID:-}\"/spawn.calm ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 8 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; [ -e \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/claude\"/\"${CLAUDE_CODE_SESSION_ID:-}\"/spawn.calm ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 9 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; [ -e \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/claude\"/\"${CLAUDE_CODE_SESSION_ID:-}\"/spawn.calm ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 10 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; [ -e \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/claude\"/\"${CLAUDE_CODE_SESSION_ID:-}\"/spawn.calm ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 11 2>/dev/null || true",
          "timeout": 20
         }
        ]
       }
      ],
      "PreToolUse": [
       {
        "matcher": "Agent|Task|Workflow|Skill|Read|Write|Edit|MultiEdit|NotebookEdit|Bash|PowerShell|Grep|Glob",
        "hooks": [
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 0 2>/dev/null || true",
          "timeout": 20
         }
        ]
       }
      ],
      "PostToolUse": [
       {
        "matcher": "Bash|PowerShell|Grep|Glob",
        "hooks": [
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; [ -e \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/claude\"/\"${CLAUDE_CODE_SESSION_ID:-}\"/result.silent ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 0 2>/dev/null || true",
          "timeout": 20
         }
        ]
       }
      ],
      "PostToolBatch": [
       {
        "hooks": [
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; set -- \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/claude\"/${CLAUDE_CODE_SESSION_ID:-*}/*.due; [ ! -e \"$1\" ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 0 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; set -- \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/claude\"/${CLAUDE_CODE_SESSION_ID:-*}/*.due; [ ! -e \"$1\" ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 1 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; set -- \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/claude\"/${CLAUDE_CODE_SESSION_ID:-*}/*.due; [ ! -e \"$1\" ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 2 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; set -- \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/claude\"/${CLAUDE_CODE_SESSION_ID:-*}/*.due; [ ! -e \"$1\" ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 3 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; set -- \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/claude\"/${CLAUDE_CODE_SESSION_ID:-*}/*.due; [ ! -e \"$1\" ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 4 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; set -- \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/claude\"/${CLAUDE_CODE_SESSION_ID:-*}/*.due; [ ! -e \"$1\" ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 5 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; set -- \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/claude\"/${CLAUDE_CODE_SESSION_ID:-*}/*.due; [ ! -e \"$1\" ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 6 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; set -- \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/claude\"/${CLAUDE_CODE_SESSION_ID:-*}/*.due; [ ! -e \"$1\" ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 7 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; set -- \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/claude\"/${CLAUDE_CODE_SESSION_ID:-*}/*.due; [ ! -e \"$1\" ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 8 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; set -- \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/claude\"/${CLAUDE_CODE_SESSION_ID:-*}/*.due; [ ! -e \"$1\" ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 9 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; set -- \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/claude\"/${CLAUDE_CODE_SESSION_ID:-*}/*.due; [ ! -e \"$1\" ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 10 2>/dev/null || true",
          "timeout": 20
         },
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; set -- \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/claude\"/${CLAUDE_CODE_SESSION_ID:-*}/*.due; [ ! -e \"$1\" ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --slot 11 2>/dev/null || true",
          "timeout": 20
         }
        ]
       }
      ],
      "PreCompact": [
       {
        "hooks": [
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --chores 2>/dev/null || true",
          "timeout": 60
         }
        ]
       }
      ],
      "SubagentStop": [
       {
        "hooks": [
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --chores 2>/dev/null || true",
          "timeout": 60
         }
        ]
       }
      ],
      "SessionEnd": [
       {
        "hooks": [
         {
          "type": "command",
          "command": "[ -z \"${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}\" ] || exit 0; PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook claude --chores 2>/dev/null || true",
          "timeout": 60
         }
        ]
       }
      ]
     }
    }
.codex/agents/reviewer.toml:
  text: |
    # Generated by kload for Codex; edit the original and run `kload sync`; format 1; sum 909da16b77db
    name = "reviewer"
    description = "About reviewer."
    developer_instructions = """Body.
    """
.codex/config.toml: &id001
  text: |
    [mcp_servers.kload]
    command = "sh"
    args = ["-c", "PATH=\"$HOME/.local/share/kload/bin:$PATH\" exec kload mcp"]
.codex/hooks.json:
  text: |
    {
      "hooks": {
        "SessionStart": [
          {
            "hooks": [
              {
                "type": "command",
                "command": "PATH=\"$HOME/.local/share/kload/bin:$PATH\"; if command -v kload-hook >/dev/null; then kload-hook codex --slot project 2>/dev/null; else echo '{\"systemMessage\": \"This project loads its rules with kload, which is not installed: run pipx install . in a clone of kload, then kload install.\"}'; fi; exit 0",
                "commandWindows": "$env:PATH = \"$HOME\\.local\\share\\kload\\bin;$env:PATH\"; try { kload-hook codex --slot project } catch {}; exit 0",
                "timeout": 20,
                "additionalContextLimit": 0
              }
            ]
          },
          {
            "hooks": [
              {
                "type": "command",
                "command": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook codex --chores 2>/dev/null || true",
                "commandWindows": "$env:PATH = \"$HOME\\.local\\share\\kload\\bin;$env:PATH\"; try { kload-hook codex --chores } catch {}; exit 0",
                "timeout": 60
              }
            ]
          }
        ],
        "UserPromptSubmit": [
          {
            "hooks": [
              {
                "type": "command",
                "command": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook codex --slot project 2>/dev/null || true",
                "commandWindows": "$env:PATH = \"$HOME\\.local\\share\\kload\\bin;$env:PATH\"; try { kload-hook codex --slot project } catch {}; exit 0",
                "timeout": 20,
                "additionalContextLimit": 0
              }
            ]
          }
        ],
        "SubagentStart": [
          {
            "hooks": [
              {
                "type": "command",
                "command": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook codex --slot project 2>/dev/null || true",
                "commandWindows": "$env:PATH = \"$HOME\\.local\\share\\kload\\bin;$env:PATH\"; try { kload-hook codex --slot project } catch {}; exit 0",
                "timeout": 20,
                "additionalContextLimit": 0
              }
            ]
          }
        ],
        "PreToolUse": [
          {
            "hooks": [
              {
                "type": "command",
                "command": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook codex --slot project 2>/dev/null || true",
                "commandWindows": "$env:PATH = \"$HOME\\.local\\share\\kload\\bin;$env:PATH\"; try { kload-hook codex --slot project } catch {}; exit 0",
                "timeout": 20,
                "additionalContextLimit": 0
              }
            ]
          }
        ],
        "PostToolUse": [
          {
            "matcher": "Bash",
            "hooks": [
              {
                "type": "command",
                "command": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook codex --slot project 2>/dev/null || true",
                "commandWindows": "$env:PATH = \"$HOME\\.local\\share\\kload\\bin;$env:PATH\"; try { kload-hook codex --slot project } catch {}; exit 0",
                "timeout": 20,
                "additionalContextLimit": 0
              }
            ]
          }
        ],
        "PostCompact": [
          {
            "hooks": [
              {
                "type": "command",
                "command": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook codex --slot project 2>/dev/null || true",
                "commandWindows": "$env:PATH = \"$HOME\\.local\\share\\kload\\bin;$env:PATH\"; try { kload-hook codex --slot project } catch {}; exit 0",
                "timeout": 20
              }
            ]
          }
        ],
        "PreModelRequest": [
          {
            "hooks": [
              {
                "type": "command",
                "command": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook codex --slot project 2>/dev/null || true",
                "commandWindows": "$env:PATH = \"$HOME\\.local\\share\\kload\\bin;$env:PATH\"; try { kload-hook codex --slot project } catch {}; exit 0",
                "timeout": 20
              }
            ]
          }
        ],
        "PreCompact": [
          {
            "hooks": [
              {
                "type": "command",
                "command": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook codex --chores 2>/dev/null || true",
                "commandWindows": "$env:PATH = \"$HOME\\.local\\share\\kload\\bin;$env:PATH\"; try { kload-hook codex --chores } catch {}; exit 0",
                "timeout": 60
              }
            ]
          }
        ],
        "SubagentStop": [
          {
            "hooks": [
              {
                "type": "command",
                "command": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook codex --chores 2>/dev/null || true",
                "commandWindows": "$env:PATH = \"$HOME\\.local\\share\\kload\\bin;$env:PATH\"; try { kload-hook codex --chores } catch {}; exit 0",
                "timeout": 60
              }
            ]
          }
        ],
        "Stop": [
          {
            "hooks": [
              {
                "type": "command",
                "command": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook codex --chores 2>/dev/null || true",
                "commandWindows": "$env:PATH = \"$HOME\\.local\\share\\kload\\bin;$env:PATH\"; try { kload-hook codex --chores } catch {}; exit 0",
                "timeout": 60
              }
            ]
          }
        ],
        "SessionEnd": [
          {
            "hooks": [
              {
                "type": "command",
                "command": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook codex --chores 2>/dev/null || true",
                "commandWindows": "$env:PATH = \"$HOME\\.local\\share\\kload\\bin;$env:PATH\"; try { kload-hook codex --chores } catch {}; exit 0",
                "timeout": 3
              }
            ]
          }
        ]
      }
    }
.gemini/agents/reviewer.md:
  text: |
    ---
    # Generated by kload for Gemini; edit the original and run `kload sync`; format 1; sum 32bb546bbd08
    name: reviewer
    description: About reviewer.
    ---
    Body.
.gemini/settings.json: &id006
  text: |
    { "hooks": {
      "SessionStart": [
        {
          "hooks": [
            {
              "type": "command",
              "name": "kload",
              "command": "PATH=\"$HOME/.local/share/kload/bin:$PATH\"; if command -v kload-hook >/dev/null; then kload-hook gemini 2>/dev/null; else echo '{\"systemMessage\": \"This project loads its rules with kload, which is not installed: run pipx install . in a clone of kload, then kload install.\"}'; fi; exit 0",
              "timeout": 20000
            }
          ]
        },
        {
          "hooks": [
            {
              "type": "command",
              "name": "kload chores",
              "command": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook gemini --chores 2>/dev/null || true",
              "timeout": 60000
            }
          ]
        }
      ],
      "BeforeAgent": [
        {
          "hooks": [
            {
              "type": "command",
              "name": "kload",
              "command": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook gemini 2>/dev/null || true",
              "timeout": 20000
            }
          ]
        }
      ],
      "BeforeModel": [
        {
          "hooks": [
            {
              "type": "command",
              "name": "kload",
              "command": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook gemini 2>/dev/null || true",
              "timeout": 20000
            }
          ]
        }
      ],
      "BeforeTool": [
        {
          "matcher": "^(invoke_agent|activate_skill|run_shell_command|read_many_files|read_file|write_file|replace|grep_search|search_file_content|glob|list_directory)$",
          "hooks": [
            {
              "type": "command",
              "name": "kload",
              "command": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook gemini 2>/dev/null || true",
              "timeout": 20000
            }
          ]
        }
      ],
      "AfterTool": [
        {
          "matcher": "^(invoke_agent|activate_skill|run_shell_command|read_many_files|read_file|write_file|replace|grep_search|search_file_content|glob|list_directory)$",
          "hooks": [
            {
              "type": "command",
              "name": "kload",
              "command": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook gemini 2>/dev/null || true",
              "timeout": 20000
            }
          ]
        }
      ],
      "PreCompress": [
        {
          "hooks": [
            {
              "type": "command",
              "name": "kload chores",
              "command": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook gemini --chores 2>/dev/null || true",
              "timeout": 60000
            }
          ]
        }
      ],
      "AfterAgent": [
        {
          "hooks": [
            {
              "type": "command",
              "name": "kload chores",
              "command": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook gemini --chores 2>/dev/null || true",
              "timeout": 60000
            }
          ]
        }
      ],
      "SessionEnd": [
        {
          "hooks": [
            {
              "type": "command",
              "name": "kload chores",
              "command": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook gemini --chores 2>/dev/null || true",
              "timeout": 60000
            }
          ]
        }
      ]
    }, "mcpServers": {"kload": {"command": "sh", "args": ["-c", "PATH=\"$HOME/.local/share/kload/bin:$PATH\" exec kload mcp"]}} }
.github/hooks/kload.json:
  text: |
    {
      "version": 1,
      "hooks": {
        "sessionStart": [
          {
            "type": "command",
            "bash": "PATH=\"$HOME/.local/share/kload/bin:$PATH\"; if command -v kload-hook >/dev/null; then kload-hook copilot --event sessionStart --slot project 2>/dev/null; else echo '{\"type\": \"progress\", \"message\": \"This project loads its rules with kload, which is not installed: run pipx install . in a clone of kload, then kload install.\"}'; fi; exit 0",
            "powershell": "$env:PATH = \"$HOME\\.local\\share\\kload\\bin;$env:PATH\"; try { kload-hook copilot --event sessionStart --slot project } catch {}; exit 0",
            "timeoutSec": 20
          },
          {
            "type": "command",
            "bash": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook copilot --event sessionStart --chores 2>/dev/null || true",
            "powershell": "$env:PATH = \"$HOME\\.local\\share\\kload\\bin;$env:PATH\"; try { kload-hook copilot --event sessionStart --chores } catch {}; exit 0",
            "timeoutSec": 60
          }
        ],
        "userPromptTransformed": [
          {
            "type": "command",
            "bash": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook copilot --event userPromptTransformed --slot project 2>/dev/null || true",
            "powershell": "$env:PATH = \"$HOME\\.local\\share\\kload\\bin;$env:PATH\"; try { kload-hook copilot --event userPromptTransformed --slot project } catch {}; exit 0",
            "timeoutSec": 20
          }
        ],
        "subagentStart": [
          {
            "type": "command",
            "bash": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook copilot --event subagentStart --slot project 2>/dev/null || true",
            "powershell": "$env:PATH = \"$HOME\\.local\\share\\kload\\bin;$env:PATH\"; try { kload-hook copilot --event subagentStart --slot project } catch {}; exit 0",
            "timeoutSec": 20
          }
        ],
        "preToolUse": [
          {
            "type": "command",
            "bash": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook copilot --event preToolUse --slot project 2>/dev/null || true",
            "powershell": "$env:PATH = \"$HOME\\.local\\share\\kload\\bin;$env:PATH\"; try { kload-hook copilot --event preToolUse --slot project } catch {}; exit 0",
            "timeoutSec": 20
          }
        ],
        "postToolUse": [
          {
            "type": "command",
            "bash": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook copilot --event postToolUse --slot project 2>/dev/null || true",
            "powershell": "$env:PATH = \"$HOME\\.local\\share\\kload\\bin;$env:PATH\"; try { kload-hook copilot --event postToolUse --slot project } catch {}; exit 0",
            "timeoutSec": 20,
            "matcher": "bash|powershell|grep|rg|glob"
          }
        ],
        "preCompact": [
          {
            "type": "command",
            "bash": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook copilot --event preCompact --chores 2>/dev/null || true",
            "powershell": "$env:PATH = \"$HOME\\.local\\share\\kload\\bin;$env:PATH\"; try { kload-hook copilot --event preCompact --chores } catch {}; exit 0",
            "timeoutSec": 60
          },
          {
            "type": "command",
            "bash": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook copilot --event preCompact --slot project 2>/dev/null || true",
            "powershell": "$env:PATH = \"$HOME\\.local\\share\\kload\\bin;$env:PATH\"; try { kload-hook copilot --event preCompact --slot project } catch {}; exit 0",
            "timeoutSec": 20
          }
        ],
        "agentStop": [
          {
            "type": "command",
            "bash": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook copilot --event agentStop --chores 2>/dev/null || true",
            "powershell": "$env:PATH = \"$HOME\\.local\\share\\kload\\bin;$env:PATH\"; try { kload-hook copilot --event agentStop --chores } catch {}; exit 0",
            "timeoutSec": 60
          }
        ],
        "sessionEnd": [
          {
            "type": "command",
            "bash": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook copilot --event sessionEnd --chores 2>/dev/null || true",
            "powershell": "$env:PATH = \"$HOME\\.local\\share\\kload\\bin;$env:PATH\"; try { kload-hook copilot --event sessionEnd --chores } catch {}; exit 0",
            "timeoutSec": 60
          }
        ]
      }
    }
.grok/config.toml: *id001
.grok/hooks/kload.json: &id007
  text: |
    {
      "hooks": {
        "SessionStart": [
          {
            "hooks": [
              {
                "type": "command",
                "command": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook grok --slot 0 2>/dev/null || true",
                "timeout": 20
              }
            ]
          },
          {
            "hooks": [
              {
                "type": "command",
                "command": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook grok --chores 2>/dev/null || true",
                "timeout": 60
              }
            ]
          }
        ],
        "UserPromptSubmit": [
          {
            "hooks": [
              {
                "type": "command",
                "command": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook grok --slot 0 2>/dev/null || true",
                "timeout": 20
              }
            ]
          }
        ],
        "PostCompact": [
          {
            "hooks": [
              {
                "type": "command",
                "command": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook grok --slot 0 2>/dev/null || true",
                "timeout": 20
              }
            ]
          }
        ],
        "PreToolUse": [
          {
            "hooks": [
              {
                "type": "command",
                "command": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook grok --slot 0 2>/dev/null || true",
                "timeout": 20
              },
              {
                "type": "command",
                "command": "set -- \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/grok/${GROK_SESSION_ID:-}\"/*.due; [ ! -e \"$1\" ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook grok --slot 1 2>/dev/null || true",
                "timeout": 20
              },
              {
                "type": "command",
                "command": "set -- \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/grok/${GROK_SESSION_ID:-}\"/*.due; [ ! -e \"$1\" ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook grok --slot 2 2>/dev/null || true",
                "timeout": 20
              },
              {
                "type": "command",
                "command": "set -- \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/grok/${GROK_SESSION_ID:-}\"/*.due; [ ! -e \"$1\" ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook grok --slot 3 2>/dev/null || true",
                "timeout": 20
              },
              {
                "type": "command",
                "command": "set -- \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/grok/${GROK_SESSION_ID:-}\"/*.due; [ ! -e \"$1\" ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook grok --slot 4 2>/dev/null || true",
                "timeout": 20
              },
              {
                "type": "command",
                "command": "set -- \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/grok/${GROK_SESSION_ID:-}\"/*.due; [ ! -e \"$1\" ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook grok --slot 5 2>/dev/null || true",
                "timeout": 20
              },
              {
                "type": "command",
                "command": "set -- \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/grok/${GROK_SESSION_ID:-}\"/*.due; [ ! -e \"$1\" ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook grok --slot 6 2>/dev/null || true",
                "timeout": 20
              },
              {
                "type": "command",
                "command": "set -- \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/grok/${GROK_SESSION_ID:-}\"/*.due; [ ! -e \"$1\" ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook grok --slot 7 2>/dev/null || true",
                "timeout": 20
              },
              {
                "type": "command",
                "command": "set -- \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/grok/${GROK_SESSION_ID:-}\"/*.due; [ ! -e \"$1\" ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook grok --slot 8 2>/dev/null || true",
                "timeout": 20
              },
              {
                "type": "command",
                "command": "set -- \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/grok/${GROK_SESSION_ID:-}\"/*.due; [ ! -e \"$1\" ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook grok --slot 9 2>/dev/null || true",
                "timeout": 20
              },
              {
                "type": "command",
                "command": "set -- \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/grok/${GROK_SESSION_ID:-}\"/*.due; [ ! -e \"$1\" ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook grok --slot 10 2>/dev/null || true",
                "timeout": 20
              },
              {
                "type": "command",
                "command": "set -- \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/grok/${GROK_SESSION_ID:-}\"/*.due; [ ! -e \"$1\" ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook grok --slot 11 2>/dev/null || true",
                "timeout": 20
              }
            ]
          }
        ],
        "PostToolUse": [
          {
            "matcher": "run_terminal_command|grep|spawn_subagent",
            "hooks": [
              {
                "type": "command",
                "command": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook grok --slot 0 2>/dev/null || true",
                "timeout": 20
              },
              {
                "type": "command",
                "command": "set -- \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/grok/${GROK_SESSION_ID:-}\"/*.due; [ ! -e \"$1\" ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook grok --slot 1 2>/dev/null || true",
                "timeout": 20
              },
              {
                "type": "command",
                "command": "set -- \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/grok/${GROK_SESSION_ID:-}\"/*.due; [ ! -e \"$1\" ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook grok --slot 2 2>/dev/null || true",
                "timeout": 20
              },
              {
                "type": "command",
                "command": "set -- \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/grok/${GROK_SESSION_ID:-}\"/*.due; [ ! -e \"$1\" ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook grok --slot 3 2>/dev/null || true",
                "timeout": 20
              },
              {
                "type": "command",
                "command": "set -- \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/grok/${GROK_SESSION_ID:-}\"/*.due; [ ! -e \"$1\" ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook grok --slot 4 2>/dev/null || true",
                "timeout": 20
              },
              {
                "type": "command",
                "command": "set -- \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/grok/${GROK_SESSION_ID:-}\"/*.due; [ ! -e \"$1\" ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook grok --slot 5 2>/dev/null || true",
                "timeout": 20
              },
              {
                "type": "command",
                "command": "set -- \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/grok/${GROK_SESSION_ID:-}\"/*.due; [ ! -e \"$1\" ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook grok --slot 6 2>/dev/null || true",
                "timeout": 20
              },
              {
                "type": "command",
                "command": "set -- \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/grok/${GROK_SESSION_ID:-}\"/*.due; [ ! -e \"$1\" ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook grok --slot 7 2>/dev/null || true",
                "timeout": 20
              },
              {
                "type": "command",
                "command": "set -- \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/grok/${GROK_SESSION_ID:-}\"/*.due; [ ! -e \"$1\" ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook grok --slot 8 2>/dev/null || true",
                "timeout": 20
              },
              {
                "type": "command",
                "command": "set -- \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/grok/${GROK_SESSION_ID:-}\"/*.due; [ ! -e \"$1\" ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook grok --slot 9 2>/dev/null || true",
                "timeout": 20
              },
              {
                "type": "command",
                "command": "set -- \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/grok/${GROK_SESSION_ID:-}\"/*.due; [ ! -e \"$1\" ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook grok --slot 10 2>/dev/null || true",
                "timeout": 20
              },
              {
                "type": "command",
                "command": "set -- \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/grok/${GROK_SESSION_ID:-}\"/*.due; [ ! -e \"$1\" ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook grok --slot 11 2>/dev/null || true",
                "timeout": 20
              }
            ]
          },
          {
            "hooks": [
              {
                "type": "command",
                "command": "set -- \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/grok/${GROK_SESSION_ID:-}\"/*.due; [ ! -e \"$1\" ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook grok --slot 12 2>/dev/null || true",
                "timeout": 20
              }
            ]
          }
        ],
        "PostToolUseFailure": [
          {
            "hooks": [
              {
                "type": "command",
                "command": "set -- \"${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}/sessions/grok/${GROK_SESSION_ID:-}\"/*.due; [ ! -e \"$1\" ] || PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook grok --slot 12 2>/dev/null || true",
                "timeout": 20
              }
            ]
          }
        ],
        "PreCompact": [
          {
            "hooks": [
              {
                "type": "command",
                "command": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook grok --chores 2>/dev/null || true",
                "timeout": 60
              }
            ]
          }
        ],
        "SubagentStop": [
          {
            "hooks": [
              {
                "type": "command",
                "command": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook grok --chores 2>/dev/null || true",
                "timeout": 60
              }
            ]
          }
        ],
        "Stop": [
          {
            "hooks": [
              {
                "type": "command",
                "command": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook grok --chores 2>/dev/null || true",
                "timeout": 60
              }
            ]
          }
        ],
        "SessionEnd": [
          {
            "hooks": [
              {
                "type": "command",
                "command": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook grok --chores 2>/dev/null || true",
                "timeout": 60
              }
            ]
          }
        ]
      }
    }
.mcp.json: &id003
  text: |
    {
      "mcpServers": {
        "kload": {
          "type": "stdio",
          "command": "sh",
          "args": [
            "-c",
            "PATH=\"$HOME/.local/share/kload/bin:$PATH\" exec kload mcp"
          ]
        }
      }
    }
.opencode/plugins/kload.js: &id005
  text: |
    // Generated by kload for OpenCode; `kload uninstall opencode` removes it.
    // It decides nothing: it reports events to kload-hook and applies the replies.
    import { spawn } from "node:child_process"
    import { homedir } from "node:os"
    import { delimiter, join } from "node:path"
    import { fileURLToPath } from "node:url"

    const PROTOCOL = 1
    const DEADLINE_MS = 5_000
    const GIVES_UP_MS = 4_000 // kload-hook's own deadline, at which it exits in silence
    const CHORE_DEADLINE_MS = 30_000
    const PAUSE_MS = 60_000
    const SIDE_PROMPTS = ["You are a title generator", "You are a context summarization agent"]
    const TOO_SLOW = "kload gave no answer in time and is skipped for now: run kload doctor."
    const NOT_INSTALLED = "kload is not installed: run pipx install . in a clone of kload, then kload install."

    // The user's copy of this file and the project's both run, with the same client.
    const served = (globalThis[Symbol.for("kload.served")] ??= new WeakSet())

    // Resolves to the reply, or to {failure}. It starts outside the project, where Windows would look for it first.
    function runHook(payload, options, deadline) {
      return new Promise((resolve) => {
        const PATH = [join(homedir(), ".local/share/kload/bin"), process.env.PATH].join(delimiter)
        const child = spawn("kload-hook", ["opencode", ...options], {
          cwd: homedir(),
          env: { ...process.env, PATH },
          stdio: ["pipe", "pipe", "ignore"],
          windowsHide: true,
        })
        const started = Date.now()
        const chunks = []
        const finish = (reply) => {
          clearTimeout(timer)
          resolve(reply)
        }
        const timer = setTimeout(() => {
          child.kill("SIGKILL")
          child.stdout.destroy()
          finish({ failure: TOO_SLOW })
        }, deadline)
        child.on("error", () => finish({ failure: NOT_INSTALLED }))
        child.on("close", () => {
          try {
            finish(JSON.parse(Buffer.concat(chunks).toString()) ?? {})
          } catch {
            finish(Date.now() - started < GIVES_UP_MS ? {} : { failure: TOO_SLOW })
          }
        })
        child.stdout.on("data", (chunk) => chunks.push(chunk))
        child.stdin.on("error", () => {})
        child.stdin.end(JSON.stringify({ protocol: PROTOCOL, ...payload }))
      }).catch(() => ({ failure: NOT_INSTALLED }))
    }

    function connect({ client, directory }) {
      const shown = new Set()
      let pausedUntil = 0
      let pause = PAUSE_MS

      function show(message, variant = "info") {
        if (!message) return
        // `opencode run` draws no toasts.
        if (process.argv.includes("run")) console.error(message)
        const body = { title: "kload", message, variant, duration: 8_000 }
        Promise.resolve(client.tui.showToast({ body })).catch(() => {})
      }

      function warnOnce(message) {
        if (!shown.has(message)) show(message, "warning")
        shown.add(message)
      }

      async function ask(payload, options = [], deadline = DEADLINE_MS) {
        if (Date.now() < pausedUntil) return { failure: "paused" }
        const reply = await runHook({ cwd: directory, ...payload }, options, deadline)
        if (!reply.failure) pause = PAUSE_MS
        else if (!options.length && Date.now() >= pausedUntil) {
          pausedUntil = Date.now() + pause
          pause *= 2
          warnOnce(reply.failure)
        }
        show(reply.report)
        return reply
      }

      return { ask, warnOnce }
    }

    // A hook that throws ends the user's prompt, or replaces a tool's result.
    const safely =
      (hook) =>
      async (...values) => {
        try {
          return await hook(...values)
        } catch {}
      }

    const isOurPart = (part) => part.id?.endsWith("kload")

    // Our files in the history, by part. No event says which of them a prune or an undo has taken.
    function carriers(messages) {
      const live = messages.flatMap(({ parts }) => parts).filter((part) => !part.state?.time?.compacted)
      const texts = live.map((part) => [part.id, part.text ?? part.state?.output ?? part.state?.error])
      return new Map(texts.filter(([, text]) => text?.includes("<!-- KLOAD BEGIN ")))
    }

    async function server({ client, directory }) {
      if (served.has(client)) return {}
      served.add(client)
      const { ask, warnOnce } = connect({ client, directory })
      const contexts = new Map()
      const chores = new Set()
      let setup = {}
      let sidePrompts = SIDE_PROMPTS

      function contextOf(id) {
        if (!contexts.has(id)) {
          // A session from an earlier process may have lost anything since.
          const unknown = { start: "resumed", loss: "pruned", carriers: new Map() }
          contexts.set(id, { id, standing: "", queue: Promise.resolve(), ...unknown })
        }
        return contexts.get(id)
      }

      async function rootOf(context) {
        if (context.parent === undefined) {
          const signal = AbortSignal.timeout(DEADLINE_MS)
          const found = await client.session.get({ path: { id: context.id }, signal }).catch(() => null)
          context.parent = found?.data?.parentID ?? ""
        }
        return context.parent ? rootOf(contextOf(context.parent)) : context.id
      }

      async function identify(context) {
        const session = await rootOf(context)
        return { session, child: session === context.id ? "" : context.id, agent: context.agent }
      }

      // One at a time for each context, so that the standing text is that of the latest reply.
      function tell(context, event, details = {}) {
        const send = async () => {
          const reply = await ask({ event, ...(await identify(context)), ...details })
          if (reply.standing || (details.start === "compacted" && !reply.failure)) context.standing = reply.standing
          // The next request ends the batch of tool calls in which this text came.
          context.unread = event !== "request" && (context.unread || Boolean(reply.append || reply.deny))
          return reply
        }
        return (context.queue = context.queue.then(send).catch(() => ({})))
      }

      function chore(context, event, details = {}) {
        const run = async () => ask({ event, ...(await identify(context)), ...details }, ["--chores"], CHORE_DEADLINE_MS)
        const done = safely(run)().finally(() => chores.delete(done))
        chores.add(done)
        return done
      }

      const hooks = {
        tool: {},

        config: safely(async (config) => {
          const agents = (config.agent ??= {})
          setup = await ask({ event: "config", agents: Object.keys(agents), servers: Object.keys(config.mcp ?? {}) })
          for (const [name, agent] of Object.entries(setup.agents ?? {})) agents[name] ??= agent.config
          for (const [name, description] of Object.entries(setup.tools ?? {})) {
            const execute = async (_, { sessionID }) => {
              const reply = await tell(contextOf(sessionID), name)
              return { title: name, output: reply.output ?? "kload gave no answer." }
            }
            hooks.tool[name] = { description, args: {}, execute }
          }
          sidePrompts = [...SIDE_PROMPTS, agents.title?.prompt, agents.compaction?.prompt].filter(Boolean)
        }),

        "command.execute.before": safely(async (input) => {
          contextOf(input.sessionID).typed = { command: input.command, text: input.arguments }
        }),

        "chat.message": safely(async ({ sessionID }, { message, parts }) => {
          const context = contextOf(sessionID)
          const { start, typed } = context
          Object.assign(context, { agent: message.agent, start: "", typed: undefined, compacting: false })
          const own = parts.filter((part) => part.type === "text" && !part.synthetic)
          const files = parts.filter((part) => part.url?.startsWith("file:")).map((part) => fileURLToPath(part.url))
          const subtask = parts.some((part) => part.type === "subtask")
          const details = { start, text: own.map((part) => part.text).join("\n"), files, ...(subtask ? {} : typed) }
          const { append } = await tell(context, "prompt", details)
          if (start && !context.parent) chore(context, "prompt", { start })
          if (!append) return
          // Parts are ordered by id, so this one follows the user's own. It is stored as ignored, which keeps it
          // from the requests for titles and summaries.
          const id = `${parts.at(-1)?.id ?? `prt_${message.id}`}kload`
          parts.push({ id, sessionID, messageID: message.id, type: "text", text: append, synthetic: true, ignored: true })
        }),

        "tool.execute.before": async ({ tool, sessionID }, { args }) => {
          if (setup.watch && !setup.watch.before.includes(tool)) return
          const { deny } = (await safely(beforeTool)(tool, contextOf(sessionID), args)) ?? {}
          if (deny) throw new Error(deny)
        },

        "tool.execute.after": safely(async ({ tool, sessionID, args }, result) => {
          if (typeof result.output !== "string" || (setup.watch && !setup.watch.after.includes(tool))) return
          const details = { tool, args, output: result.output, dir: result.metadata?.dir }
          const { append, mark } = await tell(contextOf(sessionID), "after", details)
          if (mark) result.title += mark
          if (append) result.output += `\n\n${append}`
        }),

        "experimental.chat.messages.transform": safely(async (_, { messages }) => {
          const context = contextOf(messages.at(-1).info.sessionID)
          if (context.compacting) return
          const before = context.carriers
          context.carriers = carriers(messages)
          if ([...before.keys()].some((id) => !context.carriers.has(id))) context.loss ||= "pruned"
          for (const [index, { info, parts }] of messages.entries()) {
            if (!parts.some(isOurPart)) continue
            messages[index] = { info, parts: parts.map((part) => (isOurPart(part) ? { ...part, ignored: false } : part)) }
          }
        }),

        "experimental.chat.system.transform": safely(async ({ sessionID }, { system }) => {
          const context = contexts.get(sessionID)
          if (!context || sidePrompts.some((prompt) => system[0]?.startsWith(prompt))) return
          await context.queue
          if (context.loss || context.unread) {
            const details = context.loss ? { start: context.loss, kept: [...context.carriers.values()] } : {}
            if (!(await tell(context, "request", details)).failure) context.loss = ""
          }
          // An entry of its own would be a second system message, which some providers answer with an error.
          if (context.standing) system.push([system.pop(), context.standing].filter(Boolean).join("\n\n"))
        }),

        "experimental.session.compacting": safely(async ({ sessionID }) => {
          const context = contextOf(sessionID)
          context.compacting = true
          await Promise.race([chore(context, "compacting"), delay(DEADLINE_MS)])
        }),

        event: safely(async ({ event: { type, properties } }) => {
          if (type === "session.created") {
            const { id, parentID } = properties.info
            Object.assign(contextOf(id), { start: "new", loss: "", parent: parentID ?? "" })
          } else if (type === "session.compacted") {
            Object.assign(contextOf(properties.sessionID), { loss: "compacted", compacting: false })
          } else if (type === "session.idle" && contexts.has(properties.sessionID)) {
            chore(contextOf(properties.sessionID), "idle")
          } else if (type === "session.deleted") {
            contexts.delete(properties.info.id)
          }
        }),

        dispose: safely(async () => {
          served.delete(client)
          const finish = async () => {
            await Promise.all(chores)
            await Promise.all([...contexts.values()].filter((c) => c.agent && !c.parent).map((c) => chore(c, "end")))
          }
          await Promise.race([finish(), delay(DEADLINE_MS)])
        }),
      }

      async function beforeTool(tool, context, args) {
        const reply = await tell(context, "before", { tool, args })
        if (tool === "task") {
          const notes = setup.agents?.[args.subagent_type]?.notes ?? []
          if (notes.length) warnOnce(`${args.subagent_type} agent: ${notes.join("\n")}`)
          if (reply.mark) args.description = args.description.replace(/ · kload \d+\/\d+$/, "") + reply.mark
        }
        return reply
      }

      return hooks
    }

    function delay(milliseconds) {
      return new Promise((resolve) => setTimeout(resolve, milliseconds).unref())
    }

    export default { id: "kload", server }
opencode.json: &id004
  text: |
    {
      "mcp": {
        "kload": {
          "type": "local",
          "command": [
            "sh",
            "-c",
            "PATH=\"$HOME/.local/share/kload/bin:$PATH\" exec kload mcp"
          ]
        }
      }
    }
~/.claude/kload.json:
  text: |
    {
      // mine
      "inject": true
    }
~/.claude/settings.json: *id002
~/.claude.json: *id003
~/.codex/agents/helper.toml:
  text: |
    # Generated by kload for Codex; edit the original and run `kload sync`; format 1; sum 7c10924d10b7
    name = "helper"
    description = "About helper."
    developer_instructions = """Body.
    """
~/.codex/config.toml:
  text: |
    # mine
    model = "mine"

    [mcp_servers.kload]
    command = "sh"
    args = ["-c", "PATH=\"$HOME/.local/share/kload/bin:$PATH\" exec kload mcp"]
~/.codex/hooks.json:
  text: |
    {
      "hooks": {
        "SessionStart": [
          {
            "hooks": [
              {
                "type": "command",
                "command": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook codex --slot user 2>/dev/null || true",
                "commandWindows": "$env:PATH = \"$HOME\\.local\\share\\kload\\bin;$env:PATH\"; try { kload-hook codex --slot user } catch {}; exit 0",
                "timeout": 20,
                "additionalContextLimit": 0
              }
            ]
          },
          {
            "hooks": [
              {
                "type": "command",
                "command": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook codex --chores 2>/dev/null || true",
                "commandWindows": "$env:PATH = \"$HOME\\.local\\share\\kload\\bin;$env:PATH\"; try { kload-hook codex --chores } catch {}; exit 0",
                "timeout": 60
              }
            ]
          }
        ],
        "UserPromptSubmit": [
          {
            "hooks": [
              {
                "type": "command",
                "command": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook codex --slot user 2>/dev/null || true",
                "commandWindows": "$env:PATH = \"$HOME\\.local\\share\\kload\\bin;$env:PATH\"; try { kload-hook codex --slot user } catch {}; exit 0",
                "timeout": 20,
                "additionalContextLimit": 0
              }
            ]
          }
        ],
        "SubagentStart": [
          {
            "hooks": [
              {
                "type": "command",
                "command": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook codex --slot user 2>/dev/null || true",
                "commandWindows": "$env:PATH = \"$HOME\\.local\\share\\kload\\bin;$env:PATH\"; try { kload-hook codex --slot user } catch {}; exit 0",
                "timeout": 20,
                "additionalContextLimit": 0
              }
            ]
          }
        ],
        "PreToolUse": [
          {
            "hooks": [
              {
                "type": "command",
                "command": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook codex --slot user 2>/dev/null || true",
                "commandWindows": "$env:PATH = \"$HOME\\.local\\share\\kload\\bin;$env:PATH\"; try { kload-hook codex --slot user } catch {}; exit 0",
                "timeout": 20,
                "additionalContextLimit": 0
              }
            ]
          }
        ],
        "PostToolUse": [
          {
            "matcher": "Bash",
            "hooks": [
              {
                "type": "command",
                "command": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook codex --slot user 2>/dev/null || true",
                "commandWindows": "$env:PATH = \"$HOME\\.local\\share\\kload\\bin;$env:PATH\"; try { kload-hook codex --slot user } catch {}; exit 0",
                "timeout": 20,
                "additionalContextLimit": 0
              }
            ]
          }
        ],
        "PostCompact": [
          {
            "hooks": [
              {
                "type": "command",
                "command": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook codex --slot user 2>/dev/null || true",
                "commandWindows": "$env:PATH = \"$HOME\\.local\\share\\kload\\bin;$env:PATH\"; try { kload-hook codex --slot user } catch {}; exit 0",
                "timeout": 20
              }
            ]
          }
        ],
        "PreModelRequest": [
          {
            "hooks": [
              {
                "type": "command",
                "command": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook codex --slot user 2>/dev/null || true",
                "commandWindows": "$env:PATH = \"$HOME\\.local\\share\\kload\\bin;$env:PATH\"; try { kload-hook codex --slot user } catch {}; exit 0",
                "timeout": 20
              }
            ]
          }
        ],
        "PreCompact": [
          {
            "hooks": [
              {
                "type": "command",
                "command": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook codex --chores 2>/dev/null || true",
                "commandWindows": "$env:PATH = \"$HOME\\.local\\share\\kload\\bin;$env:PATH\"; try { kload-hook codex --chores } catch {}; exit 0",
                "timeout": 60
              }
            ]
          }
        ],
        "SubagentStop": [
          {
            "hooks": [
              {
                "type": "command",
                "command": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook codex --chores 2>/dev/null || true",
                "commandWindows": "$env:PATH = \"$HOME\\.local\\share\\kload\\bin;$env:PATH\"; try { kload-hook codex --chores } catch {}; exit 0",
                "timeout": 60
              }
            ]
          }
        ],
        "Stop": [
          {
            "hooks": [
              {
                "type": "command",
                "command": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook codex --chores 2>/dev/null || true",
                "commandWindows": "$env:PATH = \"$HOME\\.local\\share\\kload\\bin;$env:PATH\"; try { kload-hook codex --chores } catch {}; exit 0",
                "timeout": 60
              }
            ]
          }
        ],
        "SessionEnd": [
          {
            "hooks": [
              {
                "type": "command",
                "command": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook codex --chores 2>/dev/null || true",
                "commandWindows": "$env:PATH = \"$HOME\\.local\\share\\kload\\bin;$env:PATH\"; try { kload-hook codex --chores } catch {}; exit 0",
                "timeout": 3
              }
            ]
          }
        ]
      }
    }
~/.config/opencode/opencode.json: *id004
~/.config/opencode/plugins/kload.js: *id005
~/.copilot/agents/helper.agent.md:
  text: |
    ---
    # Generated by kload for Copilot; edit the original and run `kload sync`; format 1; sum 99287169b895
    name: "helper"
    description: "About helper."
    ---
    Body.
~/.copilot/hooks/kload.json:
  text: |
    {
      "version": 1,
      "hooks": {
        "sessionStart": [
          {
            "type": "command",
            "bash": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook copilot --event sessionStart --slot user 2>/dev/null || true",
            "powershell": "$env:PATH = \"$HOME\\.local\\share\\kload\\bin;$env:PATH\"; try { kload-hook copilot --event sessionStart --slot user } catch {}; exit 0",
            "timeoutSec": 20
          },
          {
            "type": "command",
            "bash": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook copilot --event sessionStart --chores 2>/dev/null || true",
            "powershell": "$env:PATH = \"$HOME\\.local\\share\\kload\\bin;$env:PATH\"; try { kload-hook copilot --event sessionStart --chores } catch {}; exit 0",
            "timeoutSec": 60
          }
        ],
        "userPromptTransformed": [
          {
            "type": "command",
            "bash": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook copilot --event userPromptTransformed --slot user 2>/dev/null || true",
            "powershell": "$env:PATH = \"$HOME\\.local\\share\\kload\\bin;$env:PATH\"; try { kload-hook copilot --event userPromptTransformed --slot user } catch {}; exit 0",
            "timeoutSec": 20
          }
        ],
        "subagentStart": [
          {
            "type": "command",
            "bash": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook copilot --event subagentStart --slot user 2>/dev/null || true",
            "powershell": "$env:PATH = \"$HOME\\.local\\share\\kload\\bin;$env:PATH\"; try { kload-hook copilot --event subagentStart --slot user } catch {}; exit 0",
            "timeoutSec": 20
          }
        ],
        "preToolUse": [
          {
            "type": "command",
            "bash": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook copilot --event preToolUse --slot user 2>/dev/null || true",
            "powershell": "$env:PATH = \"$HOME\\.local\\share\\kload\\bin;$env:PATH\"; try { kload-hook copilot --event preToolUse --slot user } catch {}; exit 0",
            "timeoutSec": 20
          }
        ],
        "postToolUse": [
          {
            "type": "command",
            "bash": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook copilot --event postToolUse --slot user 2>/dev/null || true",
            "powershell": "$env:PATH = \"$HOME\\.local\\share\\kload\\bin;$env:PATH\"; try { kload-hook copilot --event postToolUse --slot user } catch {}; exit 0",
            "timeoutSec": 20,
            "matcher": "bash|powershell|grep|rg|glob"
          }
        ],
        "preCompact": [
          {
            "type": "command",
            "bash": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook copilot --event preCompact --chores 2>/dev/null || true",
            "powershell": "$env:PATH = \"$HOME\\.local\\share\\kload\\bin;$env:PATH\"; try { kload-hook copilot --event preCompact --chores } catch {}; exit 0",
            "timeoutSec": 60
          },
          {
            "type": "command",
            "bash": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook copilot --event preCompact --slot user 2>/dev/null || true",
            "powershell": "$env:PATH = \"$HOME\\.local\\share\\kload\\bin;$env:PATH\"; try { kload-hook copilot --event preCompact --slot user } catch {}; exit 0",
            "timeoutSec": 20
          }
        ],
        "agentStop": [
          {
            "type": "command",
            "bash": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook copilot --event agentStop --chores 2>/dev/null || true",
            "powershell": "$env:PATH = \"$HOME\\.local\\share\\kload\\bin;$env:PATH\"; try { kload-hook copilot --event agentStop --chores } catch {}; exit 0",
            "timeoutSec": 60
          }
        ],
        "sessionEnd": [
          {
            "type": "command",
            "bash": "PATH=\"$HOME/.local/share/kload/bin:$PATH\" kload-hook copilot --event sessionEnd --chores 2>/dev/null || true",
            "powershell": "$env:PATH = \"$HOME\\.local\\share\\kload\\bin;$env:PATH\"; try { kload-hook copilot --event sessionEnd --chores } catch {}; exit 0",
            "timeoutSec": 60
          }
        ]
      }
    }
~/.copilot/mcp-config.json: *id003
~/.gemini/agents/helper.md:
  text: |
    ---
    # Generated by kload for Gemini; edit the original and run `kload sync`; format 1; sum 3594e958aaad
    name: helper
    description: About helper.
    ---
    Body.
~/.gemini/settings.json: *id006
~/.grok/config.toml: *id001
~/.grok/hooks/kload.json: *id007
~/.local/share/kload/bin/kload: {link: <bin>/kload}
~/.local/share/kload/bin/kload-hook: {link: <home by way of bin>/.local/share/kload/bin/kload-hook.py}
~/.local/share/kload/bin/kload-hook.py:
  text: |
    #!<bin>/python3 -IS
    # Written by `kload install`, and removed by the last `kload uninstall`.
    SCRIPT = '<bin>/kload-hook'
    import sys
    sys.path += <import folders>
    try:
        if sys.version_info[:2] != <python version>:
            raise ImportError("those folders are an earlier Python's")
        from kload.hook import main
    except ImportError:
        import os
        for path in [SCRIPT, *(os.path.join(folder, "kload-hook") for folder in os.get_exec_path())]:
            if os.path.isabs(path) and os.path.isfile(path) and not os.path.samefile(path, __file__):
                os.execv(path, [path, *sys.argv[1:]])
        sys.exit()
    main()
  executable: true
~/.local/state/kload/setup.json:
  json:
    version: 1
    files:
      <home>/.claude/settings.json:
        created: false
        blank: null
        hollows: {}
        replaced: {}
      <home>/.claude.json:
        created: false
        blank: ''
        hollows: {? '' : ''}
        replaced: {}
      <home>/.config/opencode/plugins/kload.js:
        created: true
        blank: null
        hollows: {}
        replaced: {}
      <home>/.config/opencode/opencode.json:
        created: true
        blank: null
        hollows: {? '' : ''}
        replaced: {}
      <home>/.codex/hooks.json:
        created: true
        blank: null
        hollows: {? '' : ''}
        replaced: {}
      <home>/.codex/config.toml:
        created: false
        blank: null
        hollows: {}
        replaced: {}
      <home>/.copilot/hooks/kload.json:
        created: true
        blank: null
        hollows: {}
        replaced: {}
      <home>/.copilot/mcp-config.json:
        created: true
        blank: null
        hollows: {? '' : ''}
        replaced: {}
      <home>/.gemini/settings.json:
        created: false
        blank: null
        hollows: {hooks: ''}
        replaced: {}
      <home>/.grok/hooks/kload.json:
        created: true
        blank: null
        hollows: {? '' : ''}
        replaced: {}
      <home>/.grok/config.toml:
        created: true
        blank: null
        hollows: {}
        replaced: {}
      <home>/.claude/kload.json:
        created: false
        blank: null
        hollows: {}
        replaced:
          inject: ['false', true]
      <home>/.local/share/kload/bin/kload-hook.py:
        created: true
        blank: null
        hollows: {}
        replaced: {}
      <home>/.local/share/kload/bin/kload-hook:
        created: true
        blank: null
        hollows: {}
        replaced: {}
      <home>/.local/share/kload/bin/kload:
        created: true
        blank: null
        hollows: {}
        replaced: {}
      <home>/.codex/agents/helper.toml:
        created: true
        blank: null
        hollows: {}
        replaced: {}
      <project>/.agents/skills/deploy:
        created: true
        blank: null
        hollows: {}
        replaced: {}
      <project>/.codex/agents/reviewer.toml:
        created: true
        blank: null
        hollows: {}
        replaced: {}
      <home>/.copilot/agents/helper.agent.md:
        created: true
        blank: null
        hollows: {}
        replaced: {}
      <home>/.gemini/agents/helper.md:
        created: true
        blank: null
        hollows: {}
        replaced: {}
      <project>/.gemini/agents/reviewer.md:
        created: true
        blank: null
        hollows: {}
        replaced: {}
      <project>/.claude/settings.json:
        created: false
        blank: null
        hollows: {}
        replaced: {}
      <project>/.mcp.json:
        created: true
        blank: null
        hollows: {? '' : ''}
        replaced: {}
      <project>/.opencode/plugins/kload.js:
        created: true
        blank: null
        hollows: {}
        replaced: {}
      <project>/opencode.json:
        created: true
        blank: null
        hollows: {? '' : ''}
        replaced: {}
      <project>/.codex/hooks.json:
        created: true
        blank: null
        hollows: {? '' : ''}
        replaced: {}
      <project>/.codex/config.toml:
        created: true
        blank: null
        hollows: {}
        replaced: {}
      <project>/.github/hooks/kload.json:
        created: true
        blank: null
        hollows: {}
        replaced: {}
      <project>/.gemini/settings.json:
        created: false
        blank: null
        hollows: {hooks: ''}
        replaced: {}
      <project>/.grok/hooks/kload.json:
        created: true
        blank: null
        hollows: {? '' : ''}
        replaced: {}
      <project>/.grok/config.toml:
        created: true
        blank: null
        hollows: {}
        replaced: {}
    folders: [<home>/.codex/agents, <home>/.config, <home>/.config/opencode, <home>/.config/opencode/plugins, <home>/.copilot, <home>/.copilot/agents, <home>/.copilot/hooks, <home>/.gemini/agents, <home>/.grok,
      <home>/.grok/hooks, <home>/.local/share, <home>/.local/share/kload, <home>/.local/share/kload/bin, <project>/.agents, <project>/.agents/skills, <project>/.codex, <project>/.codex/agents, <project>/.gemini/agents,
      <project>/.github, <project>/.github/hooks, <project>/.grok, <project>/.grok/hooks, <project>/.opencode, <project>/.opencode/plugins]
    projects: [<project>]
