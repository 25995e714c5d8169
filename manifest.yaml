display_information:
  name: Jibiki
  description: Answers from your documents with checked quotes, and asks a person when it cannot.
  background_color: "#1f3a5f"
features:
  bot_user:
    display_name: Jibiki
    always_online: true
  app_home:
    home_tab_enabled: true
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  slash_commands:
    - command: /jibiki
      description: Ask privately, or see help and status
      usage_hint: help | ask | compare | subscribe | gaps | report | status
      should_escape: false
    - command: /fx
      description: Exchange rates
      usage_hint: 100 USD to EUR, JPY
      should_escape: false
    - command: /risk
      description: Today's vendor-risk digest, or one vendor's last 30 days
      usage_hint: "[vendor]"
      should_escape: false
  shortcuts:
    - name: Teach Jibiki this
      type: message
      callback_id: teach_thread
      description: Save this message as the answer to its thread's question
oauth_config:
  scopes:
    bot:
      - app_mentions:read
      - canvases:read
      - channels:history
      - channels:read
      - chat:write
      - commands
      - files:read
      - files:write
      - groups:history
      - groups:read
      - im:history
      - im:read
      - im:write
      - mpim:history
      - mpim:read
      - reactions:write
      - usergroups:read
      - users:read
settings:
  socket_mode_enabled: true
  interactivity:
    is_enabled: true
  event_subscriptions:
    bot_events:
      - app_home_opened
      - app_mention
      - channel_left
      - channel_shared
      - file_change
      - file_deleted
      - file_unshared
      - group_left
      - member_joined_channel
      - member_left_channel
      - message.channels
      - message.groups
      - message.im
      - message.mpim
      - user_change
