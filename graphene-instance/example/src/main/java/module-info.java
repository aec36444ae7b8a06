/** Only a modular application needs this file. */
module com.example.hello {
  requires io.graphene.instance;
}
