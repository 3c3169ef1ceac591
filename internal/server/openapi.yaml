openapi: 3.1.0
info:
  title: LUCA
  version: "1"
  description: >-
    A harness opens an episode with the operator's token, and hands its agent the episode's URL, which needs no
    token and opens nothing else. A tool's refusal is a result, with status 200. No other status is a result.
security:
  - token: []
paths:
  /v1/openapi.json:
    get:
      operationId: getOpenAPI
      summary: This document
      responses:
        "200": {description: The document., content: {application/json: {schema: {type: object}}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/status:
    get:
      operationId: getStatus
      summary: What is in play, beside the limits
      responses:
        "200": {description: The status., content: {application/json: {schema: {$ref: "#/components/schemas/Status"}}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/worlds:
    get:
      operationId: listWorlds
      summary: Each world's settings, tools and scores
      responses:
        "200":
          description: The worlds, the default first.
          content:
            application/json:
              schema:
                type: object
                required: [worlds]
                properties:
                  worlds: {type: array, items: {$ref: "#/components/schemas/World"}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/worlds/{world}:
    get:
      operationId: getWorld
      summary: One world's settings, tools and scores
      parameters:
        - {name: world, in: path, required: true, schema: {type: string}}
      responses:
        "200": {description: The world., content: {application/json: {schema: {$ref: "#/components/schemas/World"}}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/episodes:
    post:
      operationId: openEpisode
      summary: Open an episode
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/Request"}}}
      responses:
        "200":
          description: The episode, or after dry_run its briefing alone.
          content: {application/json: {schema: {anyOf: [{$ref: "#/components/schemas/Episode"}, {$ref: "#/components/schemas/Briefing"}]}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/episodes/{id}:
    parameters:
      - $ref: "#/components/parameters/id"
    get:
      operationId: getRecord
      summary: A stored episode, with its seed and truth, as luca export writes it
      responses:
        "200": {description: The record., content: {application/json: {schema: {type: object}}}}
        default: {$ref: "#/components/responses/Failure"}
    delete:
      operationId: abandonEpisode
      summary: Abandon an episode. It is scored and stored if it was ever called or its URL used, and dropped if not
      responses:
        "200": {description: It has ended., content: {application/json: {schema: {$ref: "#/components/schemas/Result"}}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/episodes/{id}/end:
    post:
      operationId: endEpisodeWithReason
      summary: End an episode, and say why
      parameters:
        - $ref: "#/components/parameters/id"
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/Ending"}}}
      responses:
        "200": {description: It has ended., content: {application/json: {schema: {$ref: "#/components/schemas/Result"}}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/episodes/{id}/agent:
    post:
      operationId: describeAgent
      summary: Replace the agent's settings and system prompt, until the episode ends
      parameters:
        - $ref: "#/components/parameters/id"
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                agent_settings: {$ref: "#/components/schemas/AgentSettings"}
                system_prompt: {type: string}
      responses:
        "200": {description: They are replaced., content: {application/json: {schema: {type: object}}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/episodes/{id}/fork:
    post:
      operationId: forkEpisode
      summary: Copy an episode on the train split. Each copy goes on by itself, with the same briefing
      parameters:
        - $ref: "#/components/parameters/id"
      requestBody:
        content: {application/json: {schema: {type: object, additionalProperties: false, properties: {"n": {type: integer, minimum: 1, maximum: 1024, default: 1}}}}}
      responses:
        "200":
          description: The copies.
          content:
            application/json:
              schema: {type: object, required: [episodes], properties: {episodes: {type: array, items: {$ref: "#/components/schemas/Link"}}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/episodes/{id}/expert_call:
    post:
      operationId: expertCall
      summary: The call that the reference would make next, in an episode on the train split. It is not played
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {description: The call., content: {application/json: {schema: {$ref: "#/components/schemas/Advice"}}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/episodes/{id}/rewards:
    get:
      operationId: getRewards
      summary: The step rewards of an episode that was opened with step_reward
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {description: The rewards., content: {application/json: {schema: {$ref: "#/components/schemas/Rewards"}}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/curriculum:
    get:
      operationId: getCurriculum
      summary: Named conditions for training, the easiest first
      responses:
        "200":
          description: The levels.
          content:
            application/json:
              schema: {type: object, required: [levels], properties: {levels: {type: array, items: {$ref: "#/components/schemas/Level"}}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/lease:
    get:
      operationId: holdLease
      summary: Hold a lease. When this connection closes, the episodes that were opened with it give up their places
      responses:
        "200":
          description: One line, after which the reply stays open.
          content: {application/json: {schema: {type: object, required: [lease], properties: {lease: {type: string}}}}}
        default: {$ref: "#/components/responses/Failure"}
  /e/{key}:
    get:
      operationId: getBriefing
      summary: The episode's prompt and tools
      security: []
      parameters:
        - $ref: "#/components/parameters/key"
      responses:
        "200": {description: The briefing., content: {application/json: {schema: {$ref: "#/components/schemas/Briefing"}}}}
        default: {$ref: "#/components/responses/Failure"}
  /e/{key}/tools/{name}:
    post:
      operationId: callTool
      summary: Call a tool
      security: []
      parameters:
        - $ref: "#/components/parameters/key"
        - {name: name, in: path, required: true, schema: {type: string}}
      requestBody:
        description: The tool's arguments.
        content: {application/json: {schema: {type: object}}}
      responses:
        "200":
          description: The tool's result. A refusal has the one field error, and costs nothing.
          headers:
            Luca-Done: {description: Present once the episode has ended., schema: {type: boolean}}
          content: {application/json: {schema: {type: object}}}
        default: {$ref: "#/components/responses/Failure"}
  /e/{key}/end:
    post:
      operationId: endEpisode
      summary: End the episode, if it has not ended, and get its scores
      security: []
      parameters:
        - $ref: "#/components/parameters/key"
      responses:
        "200": {description: It is scored and stored., content: {application/json: {schema: {$ref: "#/components/schemas/Result"}}}}
        default: {$ref: "#/components/responses/Failure"}
  /e/{key}/mcp:
    post:
      operationId: mcp
      summary: The same tools over MCP's streamable HTTP transport, with no session
      security: []
      parameters:
        - $ref: "#/components/parameters/key"
      requestBody:
        content: {application/json: {schema: {type: object}}}
      responses:
        "200": {description: A JSON-RPC reply., content: {application/json: {schema: {type: object}}}}
        "202": {description: A notification was taken.}
        default: {description: The request broke the transport's rules or found no episode.}
components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: "LUCA_TOKEN, or the one that luca serve printed."}
  parameters:
    id: {name: id, in: path, required: true, schema: {type: string}}
    key: {name: key, in: path, required: true, description: The last part of the episode's url., schema: {type: string}}
  responses:
    Failure:
      description: The request was not carried out.
      content:
        application/json:
          schema:
            type: object
            required: [error, code]
            properties:
              error: {type: string}
              code: {type: string, enum: [invalid, unauthorized, forbidden, not_found, gone, too_large, skipped, full, unavailable]}
  schemas:
    Request:
      type: object
      description: Any other field is one of the world's settings.
      additionalProperties: true
      properties:
        world: {type: string, description: The first of /v1/worlds if left out.}
        settings: {type: object, description: "The world's settings, for those who prefer them apart."}
        split: {type: string, enum: [test, train], default: test}
        seed: {type: integer, minimum: 0, maximum: 9007199254740991, description: Unguessable if left out.}
        file: {type: [string, object], description: "The content of a file in the world's own format, as text or as JSON."}
        reward:
          type: [string, object]
          additionalProperties: {type: number}
          description: >-
            A score's name, or weights by score. The prompt then describes it, and only the tools that apply are offered.
            If it is left out, earned is paid under the world's own prompt.
        call_cost: {type: number, minimum: 0, description: Taken off the reward for each tool call.}
        measurement_cost: {type: number, minimum: 0, description: Taken off the reward for each unit of budget spent.}
        step_reward: {type: boolean, default: false, description: Have the reference pay each call by what it taught.}
        lease: {type: string, description: From /v1/lease.}
        agent: {type: string, default: anonymous, description: The label to store the episode under.}
        agent_version: {type: string, description: A mark that keeps these episodes apart from the agent's earlier ones.}
        agent_settings: {$ref: "#/components/schemas/AgentSettings"}
        system_prompt: {type: string, description: "What the harness adds to the prompt. It is recorded, and is part of the agent's identity."}
        resumable: {type: boolean, default: false, description: "Put each call on disk, so that the episode outlives the server."}
        dry_run: {type: boolean, default: false, description: "Check the request and give its briefing, but open nothing."}
    AgentSettings:
      type: object
      maxProperties: 64
      description: Whatever else about the agent affects its play. Episodes that differ in it are never pooled.
    Briefing:
      type: object
      required: [world, settings, budget, prompt, tools, loop]
      properties:
        world: {type: string}
        settings: {type: object, additionalProperties: {type: string}}
        budget: {type: integer}
        prompt: {type: string}
        tools: {type: array, items: {$ref: "#/components/schemas/Tool"}}
        loop: {$ref: "#/components/schemas/Loop"}
    Loop:
      type: object
      description: How luca run treats a model, for a harness that runs a loop of its own.
      required: [opening, nudge, nudges, max_turns, max_output_tokens, endings]
      properties:
        opening: {type: string, description: "The first user message, after the prompt."}
        nudge: {type: string, description: The user message that follows a reply with no call.}
        nudges: {type: integer, description: How many the whole episode may have.}
        max_turns: {type: integer}
        max_output_tokens: {type: integer, description: "Of one reply, reasoning included."}
        min_output_tokens: {type: integer, description: "The least that max_output_tokens may be lowered to, to fit a context window."}
        endings: {type: object, additionalProperties: {type: string}, description: The ending to give for each way in which the loop stops a model.}
    Episode:
      allOf:
        - $ref: "#/components/schemas/Briefing"
        - $ref: "#/components/schemas/Link"
    Link:
      type: object
      required: [id, url, mcp_url]
      properties:
        id: {type: string, description: The record's id.}
        url: {type: string, description: All that the agent needs.}
        mcp_url: {type: string}
    Advice:
      type: object
      required: [tool, arguments, reason]
      properties:
        tool: {type: string}
        arguments: {type: object}
        reason: {type: string, description: "What the reference believes, and why it makes this call."}
    Rewards:
      type: object
      required: [step_rewards, reward]
      properties:
        step_rewards: {type: array, items: {type: number}, description: One for each call so far.}
        reward: {type: [number, "null"], description: Null until the end. It does not include the step rewards.}
    Level:
      type: object
      required: [name, world, settings, help]
      properties:
        name: {type: string}
        world: {type: string}
        settings: {type: object, additionalProperties: {type: string}}
        help: {type: string}
        baseline: {type: number, description: The mean earned of baseline_agent.}
        baseline_agent: {type: string, description: A simple built-in agent of the world.}
    Tool:
      type: object
      required: [name, description, input_schema]
      properties:
        name: {type: string}
        description: {type: string}
        input_schema: {type: object}
    Ending:
      type: object
      additionalProperties: false
      properties:
        ending: {type: string, default: stopped, description: "Why the agent stopped, such as turn_limit. The episode is scored, unless this is unfinished."}
        detail: {type: string}
        error: {type: string, description: "A fault that was not the agent's. The episode is stored in error, unscored."}
    Result:
      type: object
      required: [done]
      properties:
        done: {type: boolean}
        ending: {type: string}
        scores: {type: object, additionalProperties: {type: number}}
        reward: {type: number}
        detail: {type: string, description: Only by the harness's route.}
        truth: {type: object, description: Only by the harness's route.}
    World:
      type: object
      required: [name, summary, version, settings, tools, scores, score_details, rewards]
      properties:
        name: {type: string}
        summary: {type: string}
        version: {type: integer}
        settings: {type: array, items: {$ref: "#/components/schemas/Setting"}}
        tools: {type: array, items: {$ref: "#/components/schemas/Tool"}}
        scores: {type: array, items: {type: string}}
        score_details: {type: array, items: {$ref: "#/components/schemas/Score"}}
        rewards: {type: array, items: {type: string}, description: "The scores that may be a reward, under settings that ask for them."}
    Score:
      type: object
      required: [name, help, min, max, lower_is_better, partial, rewardable]
      properties:
        name: {type: string}
        help: {type: string}
        min: {type: [number, "null"]}
        max: {type: [number, "null"]}
        lower_is_better: {type: boolean}
        partial: {type: boolean, description: An episode may lack it although it was asked.}
        rewardable: {type: boolean}
    Setting:
      type: object
      required: [name, help]
      properties:
        name: {type: string}
        help: {type: string}
        default: {type: string}
        choices: {type: array, items: {type: string}}
        set: {type: boolean, description: A value is a list of choices.}
        min: {type: number}
        max: {type: number}
        whole: {type: boolean}
    Status:
      type: object
      required: [version, storing, episodes, max_episodes, memory_bytes, max_memory_bytes, idle_seconds]
      properties:
        version: {type: string}
        storing: {type: boolean}
        episodes: {type: integer}
        max_episodes: {type: integer}
        memory_bytes: {type: integer}
        max_memory_bytes: {type: integer}
        idle_seconds: {type: number, description: 0 for no limit.}
