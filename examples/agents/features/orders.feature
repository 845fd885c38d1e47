Feature: Order status

  @all_personas
  Scenario: The agent asks for the order number, then looks it up
    When the user says "Where is my order?"
    Then the response should contain "order number"
    And the agent should use no tools
    When the user says "It is A-1093"
    Then the agent should use the tool "look_up_order" with:
      | order_id | A-1093 |
    And the response should contain "has shipped"
