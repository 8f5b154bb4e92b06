openapi: 3.1.0
info: { title: Shop, version: "1" }
servers:
  - url: http://localhost:3000/api
paths:
  /items:
    get:
      operationId: listItems
      tags: [items]
      responses:
        "200":
          description: What the shop sells
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  required: [name, price]
                  properties:
                    name: { type: string }
                    price: { type: number }
  /orders:
    post:
      operationId: placeOrder
      tags: [orders]
      requestBody:
        required: true
        content:
          application/json:
            example: { item: coffee }
            schema:
              type: object
              required: [item]
              properties:
                item: { type: string }
      responses:
        "201":
          description: The new order
